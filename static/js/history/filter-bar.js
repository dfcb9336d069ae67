// The filters that the overview, Usage and Lessons share, and the links that carry them along.

import { queryOf } from "../lib/address.js";
import { findAll, findRequired, setAttribute, setText } from "../lib/dom.js";
import { ask } from "./answer.js";

/** @type {Readonly<HistoryFilters>} */
export const NO_FILTERS = Object.freeze({
  since: "",
  until: "",
  project: "",
  branch: "",
  agent: "",
  model: "",
  file: "",
  finding: "",
});

const NAMES = /** @type {(keyof HistoryFilters)[]} */ (Object.keys(NO_FILTERS));

/**
 * Returns those of a view's filters that are set.
 * @param {HistoryFilters} view
 * @returns {Partial<HistoryFilters>}
 */
export function filtersIn(view) {
  return Object.fromEntries(NAMES.filter((name) => view[name]).map((name) => [name, view[name]]));
}

export class FilterBar {
  #parts;
  #shown = NO_FILTERS;

  /**
   * `onChange` gets the filters that the user changes, on Enter or on leaving the field.
   * @param {HistoryParts} parts
   * @param {AbortSignal} closed
   * @param {(changes: Partial<HistoryFilters>) => void} onChange
   */
  constructor(parts, closed, onChange) {
    const { filters, filtersButton, clearFilters } = parts;
    this.#parts = parts;
    for (const name of NAMES) {
      const field = this.#field(name);
      const apply = () => onChange({ [name]: field.value.trim() });
      field.addEventListener("change", apply, { signal: closed });
    }
    filtersButton.addEventListener("click", () => this.setOpen(Boolean(filters.hidden)));
    clearFilters.addEventListener("click", () => {
      onChange(NO_FILTERS);
      filtersButton.focus();
    });
    filters.addEventListener("focusin", () => this.#suggest(closed), { once: true });
  }

  /** @param {boolean} isOpen */
  setOpen(isOpen) {
    this.#parts.filters.hidden = !isOpen;
    setAttribute(this.#parts.filtersButton, "aria-expanded", isOpen);
  }

  /** @param {HistoryFilters} view */
  show(view) {
    const { filtersButton, clearFilters, sections } = this.#parts;
    const chosen = filtersIn(view);
    const count = Object.keys(chosen).length;
    for (const name of NAMES.filter((it) => view[it] !== this.#shown[it])) {
      this.#field(name).value = view[name];
      if (view[name]) this.setOpen(true);
    }
    this.#shown = view;
    setText(filtersButton, count ? `Filters (${count})` : "Filters");
    clearFilters.disabled = count === 0;
    for (const link of findAll(sections, "a")) {
      setAttribute(link, "href", `#/${link.dataset.path}${queryOf(chosen, NO_FILTERS)}`);
    }
  }

  /** @param {keyof HistoryFilters} name */
  #field(name) {
    return /** @type {HTMLInputElement} */ (findRequired(this.#parts.filters, `[name=${name}]`));
  }

  /**
   * Offers the projects, branches and so on that the history has. The fields work without them.
   * @param {AbortSignal} closed
   */
  async #suggest(closed) {
    const reply = await ask("suggestions", "", closed).catch(() => null);
    if (reply?.html) this.#parts.suggestions.innerHTML = reply.html;
  }
}
