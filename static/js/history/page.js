// The Usage and Lessons pages: the filters, a few choices, and the server's answer to them.

import { pushAddress, queryInAddress, queryOf } from "../lib/address.js";
import { copyText } from "../lib/clipboard.js";
import { Connection } from "../lib/connection.js";
import { closest, findAll, findRequired, partsOf, targetOf } from "../lib/dom.js";
import { setAttentionCount, setPageName } from "../lib/tab-title.js";
import { showToast } from "../lib/toast.js";
import { Answer } from "./answer.js";
import { FilterBar, NO_FILTERS } from "./filter-bar.js";

const WIDE = "(min-width: 641px)";

export class ReportPage {
  #closed = new AbortController();
  /** @type {ReportView} */
  #view = { ...NO_FILTERS };
  /** @type {ReportView} */
  #defaults;
  #question;
  #choices;
  #filters;
  #answer;

  /**
   * Each `<select>` under `root` is a field of the view, whose default is its first option.
   * @param {HTMLElement} root
   * @param {string} question Which is also the page's path.
   */
  constructor(root, question) {
    /** @type {ReportParts & HistoryParts} */
    this.parts = partsOf(root);
    const { signal } = this.#closed;
    setPageName(findRequired(root, "[aria-current]").textContent);
    this.#question = question;
    this.#choices = /** @type {HTMLSelectElement[]} */ (findAll(root, "select"));
    const firstOptions = this.#choices.map((choice) => [choice.name, choice.value]);
    this.#defaults = { ...NO_FILTERS, ...Object.fromEntries(firstOptions) };
    this.#answer = new Answer(this.parts, question, signal);
    this.#filters = new FilterBar(this.parts, signal, (changes) => this.#changeView(changes));
    this.#filters.setOpen(matchMedia(WIDE).matches);
    for (const choice of this.#choices) {
      choice.addEventListener("change", () => this.#changeView({ [choice.name]: choice.value }));
    }
    this.parts.answer.addEventListener("click", (event) => {
      const text = closest(targetOf(event), "[data-copy]")?.dataset.copy;
      if (text) this.#copy(text);
    });
    this.connection = new Connection(
      () => [{ type: "attention" }],
      (/** @type {AttentionMessage} */ message) => setAttentionCount(message.count),
    );
    this.restore();
  }

  close() {
    this.#closed.abort();
    this.connection.close();
  }

  restore() {
    const given = [...new URLSearchParams(queryInAddress())];
    const known = given.filter(([name, text]) => text && Object.hasOwn(this.#defaults, name));
    this.#show({ ...this.#defaults, ...Object.fromEntries(known) });
  }

  /** @param {Partial<HistoryFilters>} changes */
  #changeView(changes) {
    this.#show({ ...this.#view, ...changes });
    pushAddress(`#/${this.#question}${queryOf(this.#view, this.#defaults)}`);
  }

  /** @param {ReportView} view */
  #show(view) {
    this.#view = view;
    this.#filters.show(view);
    for (const choice of this.#choices) choice.value = view[choice.name];
    this.#answer.ask(queryOf(view, this.#defaults));
  }

  /** @param {string} text */
  async #copy(text) {
    const { toast } = this.parts;
    const outcome = await copyText(text).then(
      () => "Copied",
      (error) => `Not copied: ${error.message}`,
    );
    showToast(toast, outcome);
  }
}
