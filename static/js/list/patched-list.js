// Updates a list to match the server's HTML with as few changes as it can, so that focus,
// a selection and a click that is under way all survive an update.

import { childrenOf, setAttribute, setChildren } from "../lib/dom.js";
import { containsSelection } from "../lib/selection.js";

export class PatchedList {
  /** @type {Map<string | undefined, HTMLElement>} Each item's element, by its `data-id`. */
  #items = new Map();
  #parent;
  #prepare;

  /**
   * `prepare` may change the new items before they are compared with the old.
   * @param {HTMLElement} parent
   * @param {(fresh: HTMLElement) => void} [prepare]
   */
  constructor(parent, prepare = () => {}) {
    this.#parent = parent;
    this.#prepare = prepare;
  }

  /** @param {string} html */
  draw(html) {
    /** @type {Map<string | undefined, HTMLElement>} */
    const items = new Map();
    for (const item of this.#parse(html)) {
      const kept = this.#items.get(item.dataset.id);
      if (kept) patch(kept, item);
      items.set(item.dataset.id, kept ?? item);
    }
    this.#items = items;
    this.#arrange([...items.values()]);
  }

  /**
   * Updates the items that are shown, but adds, removes and moves none.
   * @param {string} html
   */
  updateInPlace(html) {
    for (const item of this.#parse(html)) {
      const kept = this.#items.get(item.dataset.id);
      if (kept) patch(kept, item);
    }
  }

  /** @param {string} html */
  #parse(html) {
    const fresh = document.createElement(this.#parent.tagName);
    fresh.innerHTML = html;
    this.#prepare(fresh);
    return childrenOf(fresh);
  }

  /**
   * Puts the items in order. One with the focus or selection stays put: a move would lose either.
   * @param {HTMLElement[]} wanted
   */
  #arrange(wanted) {
    const focused = document.activeElement;
    const anchor = wanted.find((it) => it.contains(focused)) ?? wanted.find(containsSelection);
    if (anchor) {
      const anchorIndex = wanted.indexOf(anchor);
      for (const [index, item] of wanted.entries()) {
        const isAfter = anchor.compareDocumentPosition(item) & Node.DOCUMENT_POSITION_FOLLOWING;
        if (item !== anchor && Boolean(isAfter) !== index > anchorIndex) item.remove();
      }
    }
    setChildren(this.#parent, wanted);
  }
}

/**
 * @param {ChildNode} node
 * @param {ChildNode} fresh
 */
function patch(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node instanceof Text && fresh instanceof Text) return patchText(node, fresh.data);
  if (!(node instanceof Element && fresh instanceof Element) || node.tagName !== fresh.tagName) {
    return node.replaceWith(fresh);
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    setAttribute(node, name, fresh.getAttribute(name));
  }
  const [old, wanted] = [[...node.childNodes], [...fresh.childNodes]];
  for (const [index, child] of wanted.entries()) {
    if (old[index]) patch(old[index], child);
    else node.append(child);
  }
  for (const child of old.slice(wanted.length)) child.remove();
}

/**
 * Replaces the text from its first difference on. Most changes are to a time at the end.
 * @param {Text} node
 * @param {string} text
 */
function patchText(node, text) {
  let same = 0;
  while (same < text.length && node.data[same] === text[same]) same += 1;
  node.replaceData(same, node.length - same, text.slice(same));
}
