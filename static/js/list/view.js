// The list page's view: its search, filters, order, page and feed. It is kept in the URL's hash.

import { NO_FILTERS } from "../history/filter-bar.js";
import { pushAddress, queryInAddress, queryOf } from "../lib/address.js";

/** @type {Readonly<ListView>} */
export const DEFAULT_VIEW = Object.freeze({
  q: "",
  ...NO_FILTERS,
  status: "",
  sort: "",
  order: "",
  page: 1,
  limit: "",
  tab: "all",
  feed: "",
});

/** @type {Record<string, number>} The keys that move through the table and feed. */
export const ROW_MOVES = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };

/**
 * Reads the view from the hash. A field with fixed `choices` ignores any other value.
 * @param {Record<string, (string | undefined)[]>} choices
 */
export function viewInAddress(choices) {
  const view = { ...DEFAULT_VIEW };
  for (const [name, text] of new URLSearchParams(queryInAddress())) {
    if (name === "q" || Object.hasOwn(NO_FILTERS, name)) Object.assign(view, { [name]: text });
    else if (name === "limit" && /^\d{1,7}$/.test(text)) view.limit = text;
    else if (name === "page" && /^[1-9]\d{0,6}$/.test(text)) view.page = Number(text);
    else if (Object.hasOwn(choices, name) && choices[name].includes(text))
      Object.assign(view, { [name]: text });
  }
  return view;
}

/**
 * @param {ListView} view
 * @param {boolean} isStep Whether Back is to undo it.
 */
export function putInAddress(view, isStep) {
  const hash = `#/${queryOf(view, DEFAULT_VIEW)}`;
  if (isStep) pushAddress(hash);
  else history.replaceState(null, "", hash);
}
