// The page that tries a model.

import { askJson } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { drawScales, entry, startingLabels } from "./labels.js";
import { viewCard } from "./wheel.js";
import { say } from "./words.js";

const TYPING_PAUSE_MS = 200;

let model, ownScales, ownLabels, history, reply, timer;
let lastAsked = 0;

const levelsOf = (estimates) => Object.fromEntries(Object.entries(estimates).map(([target, each]) => [target, each.level]));

function markedText({ text, aspects = [] }) {
  const codePoints = [...text];
  const parts = [];
  let done = 0;
  for (const { start, end, labels } of [...aspects].sort((a, b) => a.start - b.start)) {
    if (start < done) continue;
    const side = { 1: "positive", "-1": "negative" }[Math.sign(labels.polarity?.level)] ?? "";
    parts.push(codePoints.slice(done, start).join(""), element("mark", { class: side }, codePoints.slice(start, end).join("")));
    done = end;
  }
  return parts.length ? [...parts, codePoints.slice(done).join("")] : [];
}

export function redraw() {
  if (!model) return;
  const choose = (target, level) => {
    ownLabels[target] = level;
    redraw();
  };
  drawScales(byId("own-labels"), ownScales, ownLabels, choose);
  const row = (post) => entry(post.text, post.writer, { delete: () => setHistory(history.filter((each) => each !== post)) });
  fill(byId("history"), history.map(row));
  const result = reply?.result ?? { text: "" };
  fill(byId("marked"), markedText(result));
  fill(byId("found"), (result.aspects ?? []).map((aspect) => entry(aspect.term, levelsOf(aspect.labels))));
  const views = Object.keys(reply?.petals ?? {}).filter((view) => Object.keys(result[view]).length);
  fill(byId("views"), views.map((view) => viewCard(view, reply, model.scales)));
}

async function estimate() {
  const asked = ++lastAsked;
  const post = { text: byId("text").value, terms: byId("terms").value.split(/\s+/).filter(Boolean), history };
  const answer = await askJson("POST", "estimate", post).catch((refusal) => refusal);
  // A slow reply must not replace a later one.
  if (asked !== lastAsked) return;
  reply = answer instanceof Error ? null : answer;
  byId("try-warning").textContent = reply ? "" : answer.message;
  redraw();
}

function setHistory(posts) {
  history = posts;
  sessionStorage.ownPosts = JSON.stringify([ownScales, history]);
  redraw();
  estimate();
}

function addOwnPost() {
  const text = byId("own-text").value.trim();
  byId("own-warning").textContent = text ? "" : say("needText");
  if (!text) return;
  const post = { text, writer: ownLabels };
  ownLabels = startingLabels(ownScales);
  byId("own-text").value = "";
  setHistory([...history, post]);
}

export function startTrying(setup) {
  model = setup.model;
  ownScales = Object.fromEntries(model.adapts.map((target) => [target, model.scales[target]]));
  ownLabels = startingLabels(ownScales);
  const [keptScales, kept] = JSON.parse(sessionStorage.ownPosts ?? "[]");
  history = JSON.stringify(keptScales) === JSON.stringify(ownScales) ? kept : [];
  byId("demo").hidden = !model.demo;
  byId("terms-row").hidden = !model.takes_terms;
  byId("adapt").hidden = !model.adapts.length;
  byId("cannot-adapt").hidden = model.adapts.length > 0;
  byId("own-add").onclick = addOwnPost;
  byId("text").oninput = byId("terms").oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(estimate, TYPING_PAUSE_MS);
  };
  estimate();
}
