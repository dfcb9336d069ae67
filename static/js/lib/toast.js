// A short message that goes away by itself.

import { setText } from "./dom.js";

const SHOWN_MS = 2000;

/** @type {WeakMap<HTMLElement, number>} */
const timers = new WeakMap();

/**
 * @param {HTMLElement} element
 * @param {string} text
 */
export function showToast(element, text) {
  const hide = () => setText(element, "");
  setText(element, text);
  clearTimeout(timers.get(element));
  timers.set(element, setTimeout(hide, SHOWN_MS));
}
