// The page's end of worker.js.

import { Problem } from "../problems.js";

export class BoxIndex {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  #waiting = []; // The worker answers in order.

  constructor() {
    this.#worker.onmessage = ({ data }) => this.#waiting.shift().resolve(data);
    this.#worker.onerror = () =>
      this.#waiting.shift()?.reject(new Problem({ detail: "The result could not be read." }));
  }

  /** Keep `reply`, the service's JSON as a blob, and give an overview of it. */
  load(reply, leagues) {
    return this.#ask("load", { reply, leagues });
  }

  /** The part of the box that is on show. */
  sections(view) {
    return this.#ask("sections", view);
  }

  close() {
    this.#worker.terminate();
  }

  #ask(request, argument) {
    this.#worker.postMessage({ request, argument });
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }
}
