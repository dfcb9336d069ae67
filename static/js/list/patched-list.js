// Keeps a list like the HTML that the server sends, changing as little as it can, so that focus,
// a selection and a click that is under way all outlast an update.

import { childrenOf, setAttribute, setChildren } from "../lib/dom.js";
import { holdsSelection } from "../lib/selection.js";

export class PatchedList {
  /**
   * Each item's element, by its `data-id`.
   * @type {Map<string | undefined, HTMLElement>}
   */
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
    const fresh = document.createElement(this.#parent.tagName);
    fresh.innerHTML = html;
    this.#prepare(fresh);
    /** @type {Map<string | undefined, HTMLElement>} */
    const items = new Map();
    for (const item of childrenOf(fresh)) {
      const kept = this.#items.get(item.dataset.id);
      if (kept) patch(kept, item);
      items.set(item.dataset.id, kept ?? item);
    }
    this.#items = items;
    this.#arrange([...items.values()]);
  }

  /**
   * Moving an element would cost it its focus or selection, so the others move around it.
   * @param {HTMLElement[]} wanted
   */
  #arrange(wanted) {
    const focused = document.activeElement;
    const anchor = wanted.find((it) => it.contains(focused)) ?? wanted.find(holdsSelection);
    if (anchor) {
      const place = wanted.indexOf(anchor);
      for (const [index, item] of wanted.entries()) {
        const isAfter = anchor.compareDocumentPosition(item) & Node.DOCUMENT_POSITION_FOLLOWING;
        if (item !== anchor && Boolean(isAfter) !== index > place) item.remove();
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
 * Only from the first difference on: most changes are to a time at the end.
 * @param {Text} node
 * @param {string} text
 */
function patchText(node, text) {
  let same = 0;
  while (same < text.length && node.data[same] === text[same]) same += 1;
  node.replaceData(same, node.length - same, text.slice(same));
}
