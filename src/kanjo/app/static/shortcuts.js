// The annotation page's keys. They go by position, so they work with a Japanese input method switched on.

import { byId } from "./dom.js";

const EMOTION_KEYS = "QWERTYUI";
const BUTTONS = { KeyB: "previous", KeyN: "next", KeyM: "unanswered", KeyA: "accept-all", KeyX: "no-aspects", Escape: "clear" };
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

export function shortcutKeys(scales) {
  const emotions = Object.keys(scales).filter((target) => target !== "polarity");
  return { polarity: "1-5", ...Object.fromEntries(emotions.map((target, index) => [target, EMOTION_KEYS[index]])) };
}

function moveAlongPost(step) {
  const buttons = [...byId("post").querySelectorAll("button")];
  const at = buttons.indexOf(document.activeElement);
  buttons[at < 0 ? 0 : at + step]?.focus();
}

export function listenForKeys(scales, actions) {
  const emotions = Object.fromEntries(Object.entries(shortcutKeys(scales)).map(([target, key]) => [`Key${key}`, target]));
  // A button that was reached with Tab keeps its own Enter.
  let tabbed = false;
  document.addEventListener("pointerdown", () => (tabbed = false));
  document.addEventListener("keydown", (event) => {
    const isAway = !byId("workbench").offsetParent || event.target.matches("input, textarea");
    if (event.code === "Tab") tabbed = true;
    if (isAway || event.ctrlKey || event.metaKey || event.altKey) return;
    const digit = /^(?:Digit|Numpad)([1-5])$/.exec(event.code);
    const keepsEnter = tabbed && event.target.matches("a, summary, button:not(#post *, #labels *)");
    if (digit) actions.choose("polarity", scales.polarity[0] + Number(digit[1]) - 1);
    else if (event.code in emotions) actions.step(emotions[event.code], event.shiftKey ? -1 : 1);
    else if (event.code in STEPS) moveAlongPost(STEPS[event.code]);
    else if (event.code in BUTTONS) byId(BUTTONS[event.code]).click();
    else if (event.code.endsWith("Enter") && !keepsEnter) byId("add").click();
    else return;
    event.preventDefault();
  });
}
