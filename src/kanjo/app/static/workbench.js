// Drawing the annotation page.

import { byId, element, fill } from "./dom.js";
import { drawScales, entry } from "./labels.js";
import { isAnswered } from "./session.js";
import { say } from "./words.js";

const LINE_BREAK = /^[\r\n]/;
const covers = (span, button) => span.start <= button.start && button.end <= span.end;

export const termOf = (post, span) => post.buttons.filter((button) => covers(span, button)).map((button) => button.text).join("");

export const openSuggestions = ({ suggestions, answer }) =>
  suggestions
    .map((aspect, place) => ({ ...aspect, suggestion: place }))
    .filter(({ suggestion }) => !answer.no_aspects && !answer.dismissed.includes(suggestion))
    .filter(({ suggestion }) => !answer.aspects.some((aspect) => aspect.suggestion === suggestion));

export function drawPost(post, pick) {
  fill(
    byId("post"),
    post.buttons.map((button, index) => {
      const breaks = LINE_BREAK.test(button.text);
      const shown = button.text.trim() ? button.text : breaks ? "↵" : "␣";
      const node = element("button", { tabindex: index ? -1 : 0, onclick: () => pick(button) }, shown);
      node.classList.toggle("noun", button.noun);
      node.classList.toggle("space", shown !== button.text);
      return [node, breaks && element("span", { class: "break" })];
    }),
  );
}

function drawAnswer(post, draft, actions) {
  const suggested = openSuggestions(post);
  byId("post").querySelectorAll("button").forEach((node, index) => {
    const button = post.buttons[index];
    node.classList.toggle("selected", Boolean(draft.span) && covers(draft.span, button));
    node.classList.toggle("labelled", post.answer.aspects.some((aspect) => covers(aspect, button)));
    node.classList.toggle("suggested", suggested.some((aspect) => covers(aspect, button)));
  });
  const row = (aspect, names, note) => {
    const node = entry(aspect.term, aspect.labels, Object.fromEntries(names.map((name) => [name, () => actions[name](aspect)])), note);
    node.classList.toggle("editing", draft.editing?.start === aspect.start && draft.editing?.end === aspect.end);
    return node;
  };
  fill(byId("aspects"), post.answer.aspects.map((aspect) => row(aspect, ["edit", "delete"])));
  fill(byId("suggestions"), suggested.map((aspect) => row(aspect, ["accept", "edit", "dismiss"], say("suggestion"))));
  byId("accept-all").hidden = !suggested.length;
  byId("no-aspects").setAttribute("aria-pressed", post.answer.no_aspects);
  byId("status").textContent = say(isAnswered(post.answer) ? "saved" : "unanswered");
}

function drawProgress(session) {
  const total = session.ids.length;
  Object.assign(byId("position"), { value: session.position + 1, max: total });
  Object.assign(byId("progress"), { max: total, value: session.answered.size });
  byId("total").textContent = total.toLocaleString();
  byId("answered").textContent = say("answered", session.answered.size);
  byId("who").textContent = session.annotator;
  byId("previous").disabled = session.position === 0;
  byId("next").disabled = session.position === total - 1;
}

export function drawWorkbench(session, draft, scales, keys, actions) {
  drawProgress(session);
  drawAnswer(session.post, draft, actions);
  drawScales(byId("labels"), scales, draft.labels, actions.choose, keys);
  byId("term").textContent = draft.span ? termOf(session.post, draft.span) : "";
  byId("add-name").textContent = say(draft.editing ? "update" : "add");
  const section = ([title, rules]) => element("div", {}, element("h3", {}, title), element("ul", {}, rules.map((rule) => element("li", {}, rule))));
  fill(byId("guidelines"), Object.entries(say("guidelineSections")).map(section));
}
