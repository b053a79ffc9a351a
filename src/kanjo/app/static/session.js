// One annotator's place in the posts, and the saving of their answers.

import { askJson } from "./api.js";

export const isAnswered = (answer) => answer.no_aspects || answer.aspects.length > 0;

const query = (annotator) => `annotator=${encodeURIComponent(annotator)}`;
export const progressOf = (annotator) => askJson("GET", `progress?${query(annotator)}`);

export class Session {
  constructor(project, progress) {
    this.annotator = progress.annotator;
    this.ids = progress.posts;
    this.answered = new Set(progress.answered);
    this.prefix = JSON.stringify([project, this.annotator]);
  }

  // The position and the half-made entry belong to this tab, and outlast a reload.
  recall(name) {
    return JSON.parse(sessionStorage.getItem(this.prefix + name));
  }

  remember(name, value) {
    sessionStorage.setItem(this.prefix + name, JSON.stringify(value));
  }

  nextUnanswered(after) {
    const isOpen = (id) => !this.answered.has(id);
    const later = this.ids.findIndex((id, position) => position > after && isOpen(id));
    return later >= 0 ? later : this.ids.findIndex(isOpen);
  }

  async open(position) {
    const id = this.ids[position];
    this.post = { id, ...(await askJson("GET", `posts/${id}?${query(this.annotator)}`)) };
    this.position = position;
    this.remember("post", id);
    this.#count(id, this.post.answer);
  }

  // Until the server has it, an answer waits in storage that outlasts the tab.
  async save(answer) {
    const unsent = { id: this.post.id, revision: this.post.revision, answer };
    const key = `${this.prefix}unsent${unsent.id}`;
    localStorage.setItem(key, JSON.stringify(unsent));
    Object.assign(this.post, await this.#send(key));
  }

  async sendLeftovers() {
    for (const key of Object.keys(localStorage)) if (key.startsWith(`${this.prefix}unsent`)) await this.#send(key);
  }

  async #send(key) {
    const { id, revision, answer } = JSON.parse(localStorage.getItem(key));
    try {
      const saved = await askJson("PUT", `posts/${id}?${query(this.annotator)}&revision=${revision}`, answer);
      localStorage.removeItem(key);
      this.#count(id, saved.answer);
      return saved;
    } catch (refusal) {
      // An answer that was refused only for its token is sent again after the next sign-in.
      if (refusal.status === 400 || refusal.status === 409) localStorage.removeItem(key);
      throw refusal;
    }
  }

  #count(id, answer) {
    if (isAnswered(answer)) this.answered.add(id);
    else this.answered.delete(id);
  }
}
