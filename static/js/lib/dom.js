// Small typed helpers for finding and changing elements.

import { required } from "./required.js";

/**
 * Returns the elements under `root` by their `data-part` name. types/parts.d.ts lists them.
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
 * Finds an element that the templates always have, and throws if it is missing.
 * @param {ParentNode} root
 * @param {string} selector
 */
export function findRequired(root, selector) {
  return required(find(root, selector));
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
 * Returns the target of a key or pointer event, which is always an element.
 * @param {Event} event
 */
export function targetOf(event) {
  return /** @type {HTMLElement} */ (event.target);
}

/**
 * Whether Ctrl, Meta or Alt is down. The page leaves such keys to the browser.
 * @param {KeyboardEvent} event
 */
export function hasModifier({ ctrlKey, metaKey, altKey }) {
  return ctrlKey || metaKey || altKey;
}

/** @param {Element} element */
export function focusedIn(element) {
  const focused = document.activeElement;
  return focused instanceof HTMLElement && element.contains(focused) ? focused : null;
}

/**
 * Returns a copy of the content of the `<template>` with this id.
 * @param {string} id
 */
export function cloneTemplate(id) {
  const { content } = /** @type {HTMLTemplateElement} */ (findRequired(document, `#${id}`));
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
 * Sets an element's text if it differs, so that the user's selection survives a redraw.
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
 * Focuses an element without a focus ring, for when the user did not tab there.
 * @param {HTMLElement} element
 */
export function focusWithoutRing(element) {
  if (document.activeElement === element) return;
  element.classList.add("no-focus-ring");
  element.addEventListener("blur", () => element.classList.remove("no-focus-ring"), { once: true });
  element.focus({ preventScroll: true });
}

/**
 * Shows a heading and a hint in place of content, or with no heading hides them.
 * @param {HTMLElement} element
 * @param {string | null} heading
 * @param {string} [hint]
 */
export function showEmptyState(element, heading, hint = "") {
  element.hidden = !heading;
  setText(element.children[0], heading ?? "");
  setText(element.children[1], hint);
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
