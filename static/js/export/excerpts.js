// Cuts a long text down to its start, its end and the search match. This is what
// traceviz/render/excerpts.py does, for a page that has no server.

import { findText } from "../lib/find-text.js";

/**
 * @param {string} text
 * @param {Extent} budget
 */
export function fits(text, budget) {
  return text.length <= budget.chars && countLines(text, 0, text.length) <= budget.lines;
}

/**
 * Returns the pieces of the text to show, with the size of each gap between them.
 * @param {string} text
 * @param {Extent} budget
 * @param {string} find
 * @param {Extent} aroundHit
 */
export function excerpt(text, budget, find, aroundHit) {
  if (fits(text, budget)) return [text];
  /** @param {number} amount */
  const share = (amount) => Math.floor((amount * 3) / 8);
  const eachEnd = { lines: share(budget.lines), chars: share(budget.chars) };
  const kept = [
    [0, forward(text, 0, eachEnd)],
    [backward(text, text.length, eachEnd), text.length],
  ];
  for (const [start, stop] of find ? findText(text, find, 1) : []) {
    kept.push([backward(text, start, aroundHit), forward(text, stop, aroundHit)]);
  }
  const pieces = [];
  let [from, to] = [0, 0];
  for (const [start, stop] of kept.sort((a, b) => a[0] - b[0])) {
    if (start > to) {
      pieces.push(text.slice(from, to), { lines: countLines(text, to, start), chars: start - to });
      from = start;
    }
    to = Math.max(to, stop);
  }
  return [...pieces, text.slice(from, to)];
}

/**
 * @param {string} text
 * @param {number} start
 * @param {number} stop
 */
function countLines(text, start, stop) {
  let count = 0;
  for (let at = text.indexOf("\n", start); at >= 0 && at < stop; at = text.indexOf("\n", at + 1)) {
    count++;
  }
  return count;
}

/**
 * @param {string} text
 * @param {number} start
 * @param {Extent} budget
 */
function forward(text, start, budget) {
  const limit = Math.min(text.length, start + budget.chars);
  for (let line = 0; line < budget.lines; line++) {
    start = text.indexOf("\n", start) + 1;
    if (start === 0 || start > limit) return avoidSplittingEmoji(text, limit);
  }
  return start;
}

/**
 * @param {string} text
 * @param {number} stop
 * @param {Extent} budget
 */
function backward(text, stop, budget) {
  const limit = Math.max(0, stop - budget.chars);
  for (let line = 0; line < budget.lines; line++) {
    stop = stop > 0 ? text.lastIndexOf("\n", stop - 1) : -1;
    if (stop < limit) return avoidSplittingEmoji(text, limit);
  }
  return stop + 1;
}

/**
 * Moves a position past a surrogate pair, such as an emoji, that it would cut in two.
 * @param {string} text
 * @param {number} position
 */
function avoidSplittingEmoji(text, position) {
  return (text.codePointAt(position - 1) ?? 0) > 0xffff ? position + 1 : position;
}
