// A run page's view: its selection, search and filters. The URL holds it, so links and Back work.

import { queryOf } from "../lib/address.js";

/** @type {Readonly<View>} */
export const DEFAULT_VIEW = Object.freeze({
  tab: "",
  part: "",
  event: "",
  q: "",
  only: false,
  errors: false,
  kind: "",
  tool: "",
  session: "",
  file: "",
  from: null,
  to: null,
  runtime: false,
  newest: false,
  elapsed: false,
});

/** @type {(keyof View)[]} */
const FILTERS = ["only", "errors", "kind", "tool", "session", "file", "from", "to"];
/** @type {Partial<View>} */
export const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, DEFAULT_VIEW[name]]));

const NAMES = /** @type {(keyof View)[]} */ (Object.keys(DEFAULT_VIEW));

/**
 * Returns the view's field that an address or an attribute names, if there is one.
 * @param {string | undefined} text
 */
export function fieldNamed(text) {
  return NAMES.find((name) => name === text);
}

/** @param {View} view */
export function isFiltered(view) {
  /** @param {keyof View} name */
  const applies = (name) => view[name] !== DEFAULT_VIEW[name] && (name !== "only" || view.q);
  return FILTERS.some(applies);
}

/**
 * @param {View} first
 * @param {View} second
 */
export function differOnlyInSelection(first, second) {
  return NAMES.every((name) => name === "event" || first[name] === second[name]);
}

/** @param {string} hash */
export function parseAddress(hash) {
  const [, id, query] = hash.match(/^#\/trace\/([^?]+)\??(.*)$/) ?? [];
  const view = { ...DEFAULT_VIEW };
  for (const [key, text] of new URLSearchParams(query)) {
    const name = fieldNamed(key);
    if (name) Object.assign(view, { [name]: parseLike(DEFAULT_VIEW[name], text) });
  }
  return { issueId: id === undefined ? null : decoded(id), view };
}

/**
 * @param {View[keyof View]} defaultValue
 * @param {string} text
 */
function parseLike(defaultValue, text) {
  if (defaultValue === null) return /^\d+$/.test(text) ? Number(text) : null;
  return defaultValue === false ? text === "1" : text;
}

/** @param {string} id */
function decoded(id) {
  try {
    return decodeURIComponent(id);
  } catch {
    return id;
  }
}

/** @param {View} view */
export function addressOf(view) {
  return location.hash.split("?")[0] + queryOf(view, DEFAULT_VIEW);
}
