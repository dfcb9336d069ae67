// Decides which findings are in the timeline: in their place in a conversation, or as a loop.
//
// A finding that arrives for a place on the screen would push the text aside. Unless the user is
// following the end, it waits until they have scrolled on or changed the view.

import { partitionPoint } from "../../lib/numbers.js";

/** @typedef {RunModel["findingSpans"][number]} Span */

export class PlacedFindings {
  /** @type {Span[]} A new array whenever they change. */
  spans = [];
  /** @type {Span[]} */
  #waiting = [];
  /** @type {Diagnosis | null} */
  #diagnosis = null;
  #mayMoveText = true;

  /** @param {RunPage} page */
  constructor(page) {
    this.page = page;
  }

  /** Whether one that waits could now be placed. */
  get areDue() {
    return this.#waiting.some((span) => !this.#wouldMoveText(span));
  }

  /** Lets the next update place them all, since the text is about to move anyway. */
  release() {
    this.#mayMoveText ||= this.#waiting.length > 0;
  }

  /** Takes in a new diagnosis. Call it before the layout changes, to see what is on the screen. */
  update() {
    const { model } = this.page;
    if (!model.diagnosis || (model.diagnosis === this.#diagnosis && !this.areDue)) return;
    const [placed, all] = [new Set(this.spans.map(keyOf)), model.findingSpans];
    this.#waiting = all.filter((span) => !placed.has(keyOf(span)) && this.#wouldMoveText(span));
    this.spans = all.filter((span) => !this.#waiting.includes(span));
    [this.#diagnosis, this.#mayMoveText] = [model.diagnosis, false];
  }

  /** @param {Span} span */
  #wouldMoveText(span) {
    const { viewport, live, layout } = this.page;
    if (this.#mayMoveText || viewport.pinned === live.end) return false;
    const isOnScreen = viewport.covers();
    const hasHeading = span.finding.loopRow !== null && isOnScreen(span.first);
    return hasHeading || (layout.isConversation && isOnScreen(placeOf(span)));
  }
}

/**
 * Returns the row that a conversation shows a finding under: its first, or the user's words if it
 * ends in them or in the call that they refuse. A correction goes under the last words in it.
 * @param {Span} span
 */
export function placeOf({ finding, first, last }) {
  const siblings = (last.activity === "refused" && last.container?.children) || [];
  const words = siblings[partitionPoint(siblings, ({ number }) => number <= last.number)] ?? last;
  if (isTyped(words)) return words;
  /** @param {Row} row */
  const isWithin = (row) => isTyped(row) && first.number < row.number && row.number < last.number;
  return (finding.kind === "correction" && last.turn?.children?.findLast(isWithin)) || first;
}

/** @param {Row} row */
function isTyped(row) {
  return row.kind === "message" && row.name === "user";
}

/** @param {Span} span */
function keyOf({ finding }) {
  return `${finding.name} ${finding.first}`;
}
