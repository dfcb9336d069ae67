// Marks a searched text in rendered HTML, even where highlighting has split it across elements.

import { findText } from "./find-text.js";

const MAX_MARKS = 200;

/**
 * @param {Iterable<Element>} elements
 * @param {string} text
 */
export function markMatches(elements, text) {
  for (const element of elements) {
    const nodes = textNodesOf(element);
    const matches = findText(element.textContent, text, MAX_MARKS);
    // From the last to the first, so that splitting a node moves no match that is still to come.
    for (const [start, stop] of matches.reverse()) {
      for (const { node, from } of nodes) {
        if (from < stop && from + node.length > start) wrap(node, start - from, stop - from);
      }
    }
  }
}

/** @param {Element} element */
function textNodesOf(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  for (let from = 0; walker.nextNode(); ) {
    const node = /** @type {Text} */ (walker.currentNode);
    // A mark on the line break between two blocks would take a line of its own.
    if (node.data !== "\n") nodes.push({ node, from });
    from += node.length;
  }
  return nodes;
}

/**
 * @param {Text} node
 * @param {number} start
 * @param {number} stop
 */
function wrap(node, start, stop) {
  const range = new Range();
  range.setStart(node, Math.max(0, start));
  range.setEnd(node, Math.min(node.length, stop));
  range.surroundContents(document.createElement("mark"));
}
