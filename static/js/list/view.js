// What the reader has chosen to see on the front page. It lives in the address.

import { queryInAddress, queryOf } from "../lib/address.js";

/** @type {Readonly<ListView>} */
export const DEFAULTS = Object.freeze({
  q: "",
  status: "",
  sort: "",
  order: "",
  page: 1,
  tab: "all",
});

/**
 * The keys that move through the table and the feed.
 * @type {Record<string, number>}
 */
export const ROW_MOVES = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };

/**
 * `choices` has the values allowed for each name that has a fixed set. Others are passed over.
 * @param {Record<string, (string | undefined)[]>} choices
 */
export function viewInAddress(choices) {
  const view = { ...DEFAULTS };
  for (const [name, text] of new URLSearchParams(queryInAddress())) {
    if (name === "q") view.q = text;
    else if (name === "page" && /^[1-9]\d{0,6}$/.test(text)) view.page = Number(text);
    else if (Object.hasOwn(choices, name) && choices[name].includes(text))
      Object.assign(view, { [name]: text });
  }
  return view;
}

/** @param {ListView} view */
export function putInAddress(view) {
  history.replaceState(null, "", `#/${queryOf(view, DEFAULTS)}`);
}
