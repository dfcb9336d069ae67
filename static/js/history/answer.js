// Asks the server a question about the history, and shows its answer, its refusal or the wait.

import { childrenOf, findRequired, setAttribute, setText } from "../lib/dom.js";

const RETRY_MS = 2000;

/**
 * Asks until the index is ready. Each reply that says it is not yet goes to `onWait`.
 * @param {string} question
 * @param {string} query With its question mark, or "".
 * @param {AbortSignal} signal
 * @param {(progress: number) => void} [onWait]
 * @returns {Promise<HistoryReply>}
 */
export async function ask(question, query, signal, onWait = () => {}) {
  const parameters = new URLSearchParams(query);
  for (;;) {
    const response = await fetch(`page/history/${question}?${parameters}`, { signal });
    if (response.status >= 500) throw new Error(response.statusText);
    /** @type {HistoryReply} */
    const reply = await response.json();
    signal.throwIfAborted();
    if (!reply.indexing) return reply;
    onWait(reply.indexing.progress);
    parameters.set("askedAt", String(reply.indexing.askedAt));
  }
}

export class Answer {
  #asking = new AbortController();
  #timer = 0;
  #parts;
  #question;
  #onReply;

  /**
   * @param {HistoryParts} parts
   * @param {string} question
   * @param {AbortSignal} closed
   * @param {(reply: HistoryReply) => void} [onReply]
   */
  constructor(parts, question, closed, onReply = () => {}) {
    this.#parts = parts;
    this.#question = question;
    this.#onReply = onReply;
    closed.addEventListener("abort", () => this.#cancel());
  }

  /**
   * Replaces any question that is still open, whose answer is then never shown.
   * @param {string} query
   * @param {number} [delayMs] How long to wait for another keystroke.
   */
  ask(query, delayMs = 0) {
    this.#cancel();
    setAttribute(this.#parts.answer, "aria-busy", true);
    this.#timer = setTimeout(() => this.#fetch(query, this.#asking.signal), delayMs);
  }

  clear() {
    this.#cancel();
    this.#draw({});
  }

  #cancel() {
    clearTimeout(this.#timer);
    this.#asking.abort();
    this.#asking = new AbortController();
  }

  /**
   * @param {string} query
   * @param {AbortSignal} signal
   */
  async #fetch(query, signal) {
    try {
      this.#draw(await ask(this.#question, query, signal, (done) => this.#showProgress(done)));
    } catch {
      if (signal.aborted) return;
      this.#draw({ error: "The server did not answer. Trying again…" });
      this.#timer = setTimeout(() => this.#fetch(query, signal), RETRY_MS);
    }
  }

  /** @param {number} done */
  #showProgress(done) {
    const { indexing, refusal } = this.#parts;
    setText(refusal, "");
    indexing.hidden = false;
    setText(childrenOf(indexing)[0], "Indexing the history…");
    setAttribute(findRequired(indexing, "progress"), "value", done || null);
  }

  /** @param {HistoryReply} reply */
  #draw(reply) {
    const { answer, indexing, refusal } = this.#parts;
    indexing.hidden = true;
    setText(refusal, reply.error ?? "");
    answer.innerHTML = reply.html ?? "";
    setAttribute(answer, "aria-busy", null);
    this.#onReply(reply);
  }
}
