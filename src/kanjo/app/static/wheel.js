// One view's estimates: Plutchik's wheel, and a meter for each target that is not on it.

import { element, shape } from "./dom.js";
import { colourOf, nameOf, signed } from "./labels.js";
import { say } from "./words.js";

// These labels are wider than the report's.
const LABEL_STRETCH = 1.1;

// A bar from 0, or from the end of the scale that is nearest to it.
function bar(target, [low, high], score) {
  const at = (value) => (300 * (value - low)) / (high - low);
  const start = at(Math.min(Math.max(low, 0), high));
  const line = (d, stroke, width) => shape("path", { d, stroke, "stroke-width": width });
  const colour = target === "polarity" ? colourOf(score < 0 ? "anger" : "fear") : colourOf(target);
  return shape("svg", { viewBox: "0 0 300 14" }, line("M0 7H300", "#e6eaf0", 8), line(`M${start} 7H${at(score)}`, colour, 8), line(`M${start} 0V14`, "#55667a", 1));
}

function reading(target, estimates, unadapted) {
  const scores = [unadapted?.estimates[target], estimates[target]].filter(Boolean).map((each) => each.score.toFixed(2));
  return `${signed(target, estimates[target].level)} (${scores.join(" → ")})`;
}

function wheel(view, radius, petals, estimates, unadapted) {
  const rings = [0.5, 1].map((share) => shape("circle", { r: share * radius, fill: "none", stroke: "#dde2e8" }));
  const drawn = petals.map(({ target, degrees, paths, x, y }, index) => [
    shape(
      "g",
      { transform: `rotate(${degrees})`, fill: colourOf(target), "fill-opacity": 0.45, "data-target": target },
      shape("path", { d: `M0 0V-${radius}`, stroke: "#edf0f4" }),
      paths.map((d) => shape("path", { d })),
      unadapted?.petals[index].paths.slice(0, 1).map((d) => shape("path", { d, fill: "none", stroke: "#55667a", "stroke-dasharray": "3 3" })),
    ),
    shape("text", { x: x * LABEL_STRETCH, y: y - 3, "font-weight": 600 }, nameOf(target)),
    shape("text", { x: x * LABEL_STRETCH, y: y + 12, class: "faint" }, reading(target, estimates, unadapted)),
  ]);
  return shape("svg", { viewBox: "-240 -168 480 336", role: "img", "aria-label": say(view), "font-size": 12, "text-anchor": "middle" }, rings, drawn);
}

export function viewCard(view, { result, petals, radius, unadapted }, scales) {
  const estimates = result[view];
  const before = view === "writer" ? unadapted : null;
  const meters = Object.keys(estimates)
    .filter((target) => !petals[view].some((petal) => petal.target === target))
    .map((target) => {
      const meter = bar(target, scales[target], estimates[target].score);
      return element("div", { class: "meter" }, element("b", {}, nameOf(target)), meter, reading(target, estimates, before));
    });
  const hasWheel = petals[view].length > 0;
  return element(
    "section",
    { class: "card", id: view },
    element("h2", {}, say(view), " ", before && element("small", {}, say("adapted"))),
    hasWheel && wheel(view, radius, petals[view], estimates, before),
    meters,
    hasWheel && element("small", {}, say("wheelHint")),
  );
}
