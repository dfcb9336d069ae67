// Marks a searched text in rendered HTML, even where highlighting has split it across elements.

const MAX_MARKS = 200;

/** @param {string} text */
export function patternFor(text) {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu");
}

/**
 * @param {Iterable<Element>} elements
 * @param {string} text
 */
export function markMatches(elements, text) {
  const pattern = patternFor(text);
  for (const element of elements) {
    const nodes = textNodesOf(element);
    const matches = [];
    for (const match of element.textContent.matchAll(pattern)) {
      if (matches.push([match.index, match.index + match[0].length]) >= MAX_MARKS) break;
    }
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
    nodes.push({ node, from });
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
