// Searches the text of every run for what is in the overview's box. The matches follow the table.

import { Answer } from "../history/answer.js";
import { filtersIn } from "../history/filter-bar.js";
import { closest, find, findAll, setText, targetOf } from "../lib/dom.js";

const TYPING_PAUSE_MS = 200;

export class TextSearch {
  #answer;
  #query = "";
  /** After "Show more", the number of runs that were there before. */
  #seen = 0;
  /** Whether an answer is yet to come. */
  isPending = false;

  /**
   * @param {ListParts & HistoryParts} parts
   * @param {AbortSignal} closed
   * @param {() => void} onReply
   * @param {(changes: Partial<ListView>) => void} changeView
   */
  constructor(parts, closed, onReply, changeView) {
    const { answer, toMatches } = parts;
    this.#answer = new Answer(parts, "search", closed, ({ summary = "" }) => {
      toMatches.hidden = !summary;
      setText(toMatches, summary);
      if (this.#seen) findAll(answer, "h3 a")[this.#seen]?.focus();
      this.#seen = 0;
      this.isPending = false;
      onReply();
    });
    toMatches.addEventListener("click", () => {
      answer.scrollIntoView();
      find(answer, "a")?.focus({ preventScroll: true });
    });
    answer.addEventListener("click", (event) => {
      const limit = closest(targetOf(event), "[data-limit]")?.dataset.limit;
      if (!limit) return;
      const seen = findAll(answer, "h3").length;
      changeView({ limit });
      this.#seen = seen;
    });
  }

  /**
   * With filters and no text it asks all the same, to show the wait for the index or a refusal.
   * @param {ListView} view
   * @param {boolean} isTyping
   */
  show(view, isTyping) {
    const { status, limit } = view;
    const q = view.q.trim();
    const query = String(
      new URLSearchParams({ ...((q || view.file) && { q, status, limit }), ...filtersIn(view) }),
    );
    if (query === this.#query) return;
    this.#query = query;
    this.#seen = 0;
    this.isPending = query !== "";
    if (query) this.#answer.ask(`?${query}`, isTyping ? TYPING_PAUSE_MS : 0);
    else this.#answer.clear();
  }
}
