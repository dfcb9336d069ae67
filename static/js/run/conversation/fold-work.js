// Lays a conversation out: each stretch of work becomes one line, unless it has been opened.

import { foldLoops } from "../timeline/loops.js";

/**
 * Returns the rows that are left, and notes in the layout which of them carry a heading.
 * @param {Layout} layout
 * @param {Set<number>} hits
 */
export function foldWork(layout, hits) {
  const { rows, workHeads, loopHeads } = layout;
  /** @type {Row[]} */
  const kept = [];
  for (let start = 0, stop = 1; start < rows.length; start = stop++) {
    const { work } = rows[start];
    if (!work) {
      kept.push(rows[start]);
      continue;
    }
    while (rows[stop]?.work === work) stop++;
    let shown = rows.slice(start, stop);
    const hasLine = work.isOpen || !work.isSlight || shown.some((row) => isHiddenHit(row, hits));
    if (!work.isOpen) shown = shown.filter((row, at) => row.standsOut || (hasLine && at === 0));
    else if (layout.foldsLoops) {
      const [left, heads] = foldLoops(shown, layout.folded);
      for (const [row, loop] of heads) loopHeads.set(row, loop);
      shown = left;
    }
    if (hasLine) workHeads.set(shown[0], work);
    for (const row of shown) kept.push(row);
  }
  return kept;
}

/**
 * @param {Row} row
 * @param {Set<number>} hits
 */
function isHiddenHit(row, hits) {
  return !row.standsOut && hits.has(row.number);
}
