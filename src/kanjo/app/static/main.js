// Starting up: the token, the language, and which page shows.

import * as annotating from "./annotate.js";
import { askJson, showTrouble } from "./api.js";
import { byId } from "./dom.js";
import { useTargets } from "./labels.js";
import * as trying from "./try.js";
import { say, switchLanguage, translatePage } from "./words.js";

function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  sessionStorage.token = token;
  history.replaceState(null, "", location.pathname);
}

function showPage(pages) {
  const current = pages.find((page) => `#${page}` === location.hash) ?? pages[0];
  for (const page of pages) {
    byId(page).hidden = page !== current;
    byId(`to-${page}`).hidden = false;
    byId(`to-${page}`).setAttribute("aria-current", page === current);
  }
}

function askForToken() {
  if (sessionStorage.token) showTrouble(say("wrongToken"));
  byId("token-form").hidden = false;
  byId("token-form").onsubmit = (event) => {
    event.preventDefault();
    // A header holds only ASCII.
    sessionStorage.token = byId("token").value.trim().replace(/[^!-~]/g, "?");
    location.reload();
  };
}

takeTokenFromAddress();
translatePage();
byId("language").onclick = () => {
  switchLanguage();
  annotating.redraw();
  trying.redraw();
};
try {
  const setup = await askJson("GET", "setup");
  const pages = [setup.project && "annotate", setup.model && "try"].filter(Boolean);
  useTargets(setup.targets);
  showPage(pages);
  addEventListener("hashchange", () => showPage(pages));
  if (setup.project) annotating.startAnnotating(setup);
  if (setup.model) trying.startTrying(setup);
} catch (refusal) {
  if (refusal.status === 401) askForToken();
  else showTrouble(refusal.message);
}
