// Keeps a list like the HTML that the server sends, changing as little as it can, so that focus,
// a selection and a click that is under way all outlast an update.

import { holdsSelection, setAttribute, setChildren } from "./dom.js";

export class PatchedList {
  /** Each item's element, by its `data-id`. */
  #items = new Map();
  #parent;
  #prepare;

  /** `prepare` may change the new items before they are compared with the old. */
  constructor(parent, prepare = () => {}) {
    this.#parent = parent;
    this.#prepare = prepare;
  }

  draw(html) {
    const fresh = document.createElement(this.#parent.tagName);
    fresh.innerHTML = html;
    this.#prepare(fresh);
    const items = new Map();
    for (const item of [...fresh.children]) {
      const kept = this.#items.get(item.dataset.id);
      if (kept) patch(kept, item);
      items.set(item.dataset.id, kept ?? item);
    }
    this.#items = items;
    this.#arrange([...items.values()]);
  }

  /** Moving an element would cost it its focus or selection, so the others move around it. */
  #arrange(wanted) {
    const focused = document.activeElement;
    const anchor = wanted.find((it) => it.contains(focused)) ?? wanted.find(holdsSelection);
    const place = wanted.indexOf(anchor);
    const isAfterAnchor = (item) =>
      anchor.compareDocumentPosition(item) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (anchor) {
      for (const [index, item] of wanted.entries()) {
        if (item !== anchor && Boolean(isAfterAnchor(item)) !== index > place) item.remove();
      }
    }
    setChildren(this.#parent, wanted);
  }
}

function patch(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeName !== fresh.nodeName) return node.replaceWith(fresh);
  if (node.nodeType !== Node.ELEMENT_NODE) return patchText(node, fresh.data);
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    setAttribute(node, name, fresh.getAttribute(name));
  }
  const [old, wanted] = [[...node.childNodes], [...fresh.childNodes]];
  wanted.forEach((child, index) => (old[index] ? patch(old[index], child) : node.append(child)));
  for (const child of old.slice(wanted.length)) child.remove();
}

/** Only from the first difference on: most changes are to a time at the end. */
function patchText(node, text) {
  let same = 0;
  while (same < text.length && node.data[same] === text[same]) same += 1;
  node.replaceData(same, node.length - same, text.slice(same));
}
