// Waiting for the server: saying so when it is slow, and offering to cancel or to try again.

import { button, el, fill } from "./dom.js";
import { clickFinished } from "./pointer.js";
import { Problem } from "./problems.js";

const SLOW_MS = 4000;

/** One kind of work, of which only the latest run counts. It reports in `slot`. */
export class Task {
  #slot;
  #controller = null;
  #onClick = null;
  #message = el("p");
  #button = button("button.button", () => this.#onClick());

  constructor(slot) {
    this.#slot = slot;
    fill(slot, this.#message, this.#button);
    this.#clear();
  }

  /**
   * Settles as `work(signal)` does, or never if a later run replaces it. Cancelling aborts the
   * signal with a Problem. `waiting` is shown from the start, for work that always takes a while.
   */
  async run(work, waiting = "") {
    const replaced = this.#controller;
    const controller = (this.#controller = new AbortController());
    const cancelled = new Problem({ detail: "Cancelled." });
    replaced?.abort(cancelled);

    const showWaiting = async (text) => {
      await clickFinished();
      if (controller !== this.#controller) return;
      if (text) this.#show("waiting", text, "Cancel", () => controller.abort(cancelled));
      else this.#clear();
    };
    showWaiting(waiting);
    const timer = setTimeout(showWaiting, SLOW_MS, `${waiting} The server is slow to answer.`);

    const outcome = work(controller.signal);
    await Promise.allSettled([outcome]);
    clearTimeout(timer);
    await clickFinished();
    if (controller !== this.#controller) return new Promise(() => {});
    this.#controller = null;
    this.#clear();
    return outcome;
  }

  /** `onRetry` is left out where trying again cannot help. */
  fail(message, onRetry) {
    this.#show("failed", message, onRetry ? "Try again" : "", onRetry);
  }

  #clear() {
    this.#show("idle", "", "");
  }

  #show(state, message, action, onClick) {
    this.#slot.dataset.state = state;
    // Or a screen reader would repeat it.
    if (this.#message.textContent !== message) this.#message.textContent = message;
    this.#button.textContent = action;
    this.#onClick = onClick;
  }
}
