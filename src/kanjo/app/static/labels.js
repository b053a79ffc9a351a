// Showing labels, and the buttons that choose them.

import { element, fill } from "./dom.js";
import { isJapanese, say } from "./words.js";

let targets = {};

export const useTargets = (described) => (targets = described);
export const colourOf = (target) => targets[target]?.colour ?? "#55667a";
export const nameOf = (target) => (isJapanese() && targets[target]?.ja) || target;
export const signed = (target, value) => (target === "polarity" && value > 0 ? `+${value}` : `${value}`);

// An emotion at 0 is left out.
export const chips = (labels) =>
  Object.entries(labels)
    .filter(([target, level]) => level || target === "polarity")
    .sort(([a], [b]) => (b === "polarity") - (a === "polarity"))
    .map(([target, level]) =>
      element("span", { class: "chip", colour: colourOf(target) }, `${nameOf(target)} ${signed(target, level)}`),
    );

export function entry(text, labels, actions = {}, note = "") {
  const buttons = Object.entries(actions).map(([name, onclick]) => element("button", { class: name, onclick }, say(name)));
  const title = element("b", { lang: "ja" }, text);
  return element("li", {}, element("div", {}, title, chips(labels), note && element("small", {}, note)), buttons);
}

// Emotions start at "none". Any other scale has no natural start.
export const startingLabels = (scales) =>
  Object.fromEntries(Object.keys(scales).filter((target) => target in targets && target !== "polarity").map((target) => [target, scales[target][0]]));

function levelButton(target, [low, high], level, chosen, choose) {
  const isIntensity = target in targets && low === 0 && high === 3;
  const attributes = { "aria-pressed": level === chosen, "data-level": level, onclick: () => choose(target, level) };
  if (isIntensity && !level) attributes.class = "none";
  if (target === "polarity" && low === -2 && high === 2) attributes.title = say("polarities")[level - low];
  return element("button", attributes, signed(target, level), isIntensity && ` ${say("intensities")[level]}`);
}

export function drawScales(container, scales, labels, choose, keys = {}) {
  const focused = container.contains(document.activeElement) && [...container.querySelectorAll("button")].indexOf(document.activeElement);
  const order = Object.keys(scales).sort((a, b) => (b === "polarity") - (a === "polarity"));
  fill(
    container,
    order.map((target) => {
      const [low, high] = scales[target];
      const levels = Array.from({ length: high - low + 1 }, (_, step) => low + step);
      const group = { role: "group", "aria-label": nameOf(target), "data-target": target, colour: colourOf(target) };
      return [
        element("span", {}, nameOf(target), keys[target] && element("kbd", {}, keys[target])),
        element("div", group, levels.map((level) => levelButton(target, scales[target], level, labels[target], choose))),
      ];
    }),
  );
  if (focused !== false) container.querySelectorAll("button")[focused].focus();
}
