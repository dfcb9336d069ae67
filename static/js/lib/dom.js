// Small helpers for the document.

import { present } from "./required.js";

/** @typedef {(event: PointerEvent) => void} PointerListener */

/**
 * The elements under `root` that have a `data-part`, by that name. types/parts.d.ts lists them.
 * @template Parts
 * @param {HTMLElement} root
 * @returns {Parts}
 */
export function partsOf(root) {
  const named = findAll(root, "[data-part]").map((element) => [element.dataset.part, element]);
  return Object.fromEntries(named);
}

/**
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function find(root, selector) {
  return root.querySelector(selector);
}

/**
 * For an element that the templates always have.
 * @param {ParentNode} root
 * @param {string} selector
 */
export function need(root, selector) {
  return present(find(root, selector));
}

/**
 * @param {ParentNode} root
 * @param {string} selector
 */
export function findAll(root, selector) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/** @param {Element} parent */
export function childrenOf(parent) {
  return /** @type {HTMLElement[]} */ ([...parent.children]);
}

/**
 * @param {Element} element
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function closest(element, selector) {
  return element.closest(selector);
}

/**
 * For a key or a pointer, whose events always come from an element.
 * @param {Event} event
 */
export function targetOf(event) {
  return /** @type {HTMLElement} */ (event.target);
}

/**
 * Such a key is the browser's.
 * @param {KeyboardEvent} event
 */
export function isModified({ ctrlKey, metaKey, altKey }) {
  return ctrlKey || metaKey || altKey;
}

/** @param {Element} element */
export function focusedIn(element) {
  const focused = document.activeElement;
  return focused instanceof HTMLElement && element.contains(focused) ? focused : null;
}

/**
 * A copy of the content of the template with this id.
 * @param {string} id
 */
export function copyOf(id) {
  const { content } = /** @type {HTMLTemplateElement} */ (need(document, `#${id}`));
  return document.importNode(content, true);
}

/**
 * @param {keyof HTMLElementTagNameMap} tag
 * @param {string} [className]
 * @param {...Node | string} children
 * @returns {HTMLElement}
 */
export function create(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * Writes only a change, so that a reader's selection survives a redraw.
 * @param {Element | null} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element && element.textContent !== text) element.textContent = text;
}

/**
 * Sets an attribute, or with null removes it.
 * @param {Element | null} element
 * @param {string} name
 * @param {string | number | boolean | null} value
 */
export function setAttribute(element, name, value) {
  if (value === null) element?.removeAttribute(name);
  else if (element && element.getAttribute(name) !== String(value))
    element.setAttribute(name, String(value));
}

/**
 * Makes `wanted` the children of `parent`, moving none that is already in order.
 * @param {Element} parent
 * @param {Element[]} wanted
 */
export function setChildren(parent, wanted) {
  const kept = new Set(wanted);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const element of wanted) {
    if (element === next) next = next.nextElementSibling;
    else parent.insertBefore(element, next);
  }
}

/**
 * Takes the keys without drawing a focus ring, for when the reader did not tab there.
 * @param {HTMLElement} element
 */
export function focusQuietly(element) {
  if (document.activeElement === element) return;
  element.classList.add("quietly");
  element.addEventListener("blur", () => element.classList.remove("quietly"), { once: true });
  element.focus({ preventScroll: true });
}

/**
 * Shows a heading and a hint in place of content, or with no heading hides them.
 * @param {HTMLElement} element
 * @param {string | null} heading
 * @param {string} [hint]
 */
export function showBlank(element, heading, hint = "") {
  element.hidden = !heading;
  setText(element.children[0], heading ?? "");
  setText(element.children[1], hint);
}

/**
 * Reports a press, each move while it is held, and the release.
 * @param {HTMLElement} element
 * @param {{start: PointerListener, move: PointerListener, end?: PointerListener}} listeners
 */
export function onDrag(element, { start, move, end }) {
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    start(event);
  });
  /** @type {(report?: PointerListener) => PointerListener} */
  const whileHeld = (report) => (event) => {
    if (element.hasPointerCapture(event.pointerId)) report?.(event);
  };
  element.addEventListener("pointermove", whileHeld(move));
  element.addEventListener("pointerup", whileHeld(end));
}

/**
 * @param {string} name
 * @param {Blob} blob
 */
export function saveFile(name, blob) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
