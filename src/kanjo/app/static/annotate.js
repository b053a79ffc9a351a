// What an annotator can do.

import { ask, showTrouble } from "./api.js";
import { byId, element } from "./dom.js";
import { startingLabels } from "./labels.js";
import { progressOf, Session } from "./session.js";
import { listenForKeys, shortcutKeys } from "./shortcuts.js";
import { say } from "./words.js";
import { drawPost, drawWorkbench, openSuggestions, termOf } from "./workbench.js";

let setup, session, draft;
let turn = Promise.resolve();

const warn = (key) => void (byId("warning").textContent = say(key));
const isSameSpan = (one, other) => one.start === other?.start && one.end === other?.end;
const blankDraft = () => ({ post: session.post.id, span: null, anchor: null, editing: null, labels: startingLabels(setup.scales) });

export function redraw() {
  if (session?.post) drawWorkbench(session, draft, setup.scales, shortcutKeys(setup.scales), actions);
}

// Actions run one after another, so quick keys wait for the save before them and none is lost.
const inTurn = (action) => (...values) => {
  turn = turn.then(async () => {
    byId("warning").textContent = "";
    showTrouble("");
    try {
      await action(...values);
    } catch (refusal) {
      if (refusal.status === 409) await session.open(session.position);
      showTrouble(refusal.status === 409 ? say("stale") : refusal.message);
    }
    if (session?.post) session.remember("draft", draft);
    redraw();
  }).catch((error) => showTrouble(error.message));
};

async function save(changes) {
  byId("status").textContent = say("saving");
  await session.save({ ...session.post.answer, ...changes });
}

async function open(position, keptDraft) {
  await session.open(position);
  draft = keptDraft?.post === session.post.id ? keptDraft : blankDraft();
  drawPost(session.post, actions.pick);
}

async function goTo(position) {
  if (draft.span && "polarity" in draft.labels) warn("addFirst");
  else if (position in session.ids) await open(position);
}

const others = (span) => session.post.answer.aspects.filter((aspect) => !isSameSpan(aspect, span));
const completed = (aspect) => ({ ...aspect, labels: { ...startingLabels(setup.scales), ...aspect.labels } });

function edit(aspect) {
  const span = { start: aspect.start, end: aspect.end };
  draft = { ...blankDraft(), span, editing: { ...span, suggestion: aspect.suggestion }, labels: completed(aspect).labels };
}

async function accept(suggestions) {
  const rated = suggestions.filter((aspect) => "polarity" in aspect.labels);
  if (rated.length) await save({ aspects: [...others(), ...rated.map(completed)] });
  if (rated.some((aspect) => isSameSpan(aspect, draft.editing))) draft = blankDraft();
  if (rated.length < suggestions.length) {
    edit(suggestions.find((aspect) => !rated.includes(aspect)));
    warn("needPolarity");
  }
}

async function drop(aspect, changes) {
  await save(changes);
  if (isSameSpan(aspect, draft.editing)) draft = blankDraft();
}

const actions = Object.fromEntries(
  Object.entries({
    pick({ start, end }) {
      const first = draft.anchor ?? { start, end };
      draft.span = { start: Math.min(first.start, start), end: Math.max(first.end, end) };
      draft.anchor = draft.anchor ? null : first;
    },
    choose: (target, level) => (draft.labels[target] = level),
    step(target, by) {
      const levels = setup.scales[target][1] + 1;
      draft.labels[target] = (draft.labels[target] + by + levels) % levels;
    },
    async add() {
      if (!draft.span || !termOf(session.post, draft.span).trim()) return warn("needSpan");
      if (!("polarity" in draft.labels)) return warn("needPolarity");
      const kept = others(draft.editing);
      if (kept.some((aspect) => isSameSpan(aspect, draft.span))) return warn("spanTaken");
      const aspect = { ...draft.span, labels: draft.labels, suggestion: draft.editing?.suggestion };
      await save({ aspects: [...kept, aspect], no_aspects: false });
      draft = blankDraft();
    },
    clear: () => (draft = blankDraft()),
    edit,
    delete(aspect) {
      const dismissed = [...session.post.answer.dismissed, aspect.suggestion];
      return drop(aspect, { aspects: others(aspect), dismissed });
    },
    accept: (aspect) => accept(openSuggestions(session.post).filter((each) => isSameSpan(each, aspect))),
    dismiss: (aspect) => drop(aspect, { dismissed: [...session.post.answer.dismissed, aspect.suggestion] }),
    "accept-all": () => accept(openSuggestions(session.post)),
    async "no-aspects"() {
      if (session.post.answer.aspects.length) return warn("deleteFirst");
      await save({ no_aspects: !session.post.answer.no_aspects });
      draft = blankDraft();
    },
    previous: () => goTo(session.position - 1),
    next: () => goTo(session.position + 1),
    jump: goTo,
    unanswered() {
      const position = session.nextUnanswered(session.position);
      return position < 0 ? warn("allAnswered") : goTo(position);
    },
    async export() {
      const href = URL.createObjectURL(new Blob([await ask("GET", "export")]));
      element("a", { href, download: "annotations.jsonl" }).click();
    },
    who() {
      sessionStorage.removeItem(setup.project);
      location.reload();
    },
  }).map(([name, action]) => [name, inTurn(action)]),
);

async function begin(progress) {
  session = new Session(setup.project, progress);
  sessionStorage.setItem(setup.project, session.annotator);
  await session.sendLeftovers().catch((refusal) => showTrouble(refusal.status === 409 ? say("stale") : refusal.message));
  const last = session.ids.indexOf(session.recall("post"));
  await open(last >= 0 ? last : Math.max(session.nextUnanswered(-1), 0), session.recall("draft"));
  byId("name-form").hidden = true;
  byId("workbench").hidden = false;
}

export function startAnnotating(described) {
  setup = described;
  for (const name of Object.keys(actions)) byId(name)?.addEventListener("click", () => actions[name]());
  byId("position").onchange = (event) => {
    actions.jump(event.target.valueAsNumber - 1);
    event.target.blur();
  };
  listenForKeys(setup.scales, actions);
  // A name that has answers is asked about once, so that two people do not take the same one by accident.
  let warnedAbout;
  const signIn = inTurn(async () => {
    const progress = await progressOf(byId("name").value);
    if (!progress.answered.length || warnedAbout === progress.annotator) return begin(progress);
    warnedAbout = progress.annotator;
    byId("name-note").textContent = say("nameTaken", progress.answered.length);
  });
  byId("name-form").onsubmit = (event) => {
    event.preventDefault();
    signIn();
  };
  const known = sessionStorage.getItem(setup.project);
  if (known) inTurn(async () => begin(await progressOf(known)))();
}
