// Asking the server.

import { byId } from "./dom.js";
import { say } from "./words.js";

const RETRY_MS = 1000;

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function showTrouble(message) {
  byId("trouble").textContent = message;
  byId("trouble").hidden = !message;
}

// Waits out a server that is down. Every request is safe to repeat.
export async function ask(method, path, body) {
  const headers = { "X-Kanjo": "1", "Content-Type": "application/json" };
  if (sessionStorage.token) headers.Authorization = `Bearer ${sessionStorage.token}`;
  for (let waited = false; ; waited = true) {
    let response, text;
    try {
      response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body) });
      text = await response.text();
    } catch {
      response = null;
    }
    if (response && (response.status < 502 || response.status > 504)) {
      if (waited) showTrouble("");
      if (response.ok) return text;
      const isJson = response.headers.get("Content-Type") === "application/json";
      throw new Refusal(response.status, isJson ? JSON.parse(text).error : response.statusText);
    }
    showTrouble(say("offline"));
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

export const askJson = async (...request) => JSON.parse(await ask(...request));
