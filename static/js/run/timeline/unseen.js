// Tracks the rows of a live run that have arrived out of the user's sight.
//
// Most come at the end, and reaching the end counts as seeing them. Those of a subagent or session
// that began before another come in further back, and count until they have been on the screen.

export class Unseen {
  /** @type {Row[]} */
  atEnd = [];
  /** @type {Row[]} */
  furtherBack = [];
  /** How many of the model's rows have been sorted into those, or were there from the start. */
  #known = 0;

  /** @param {number} count The rows up to this many are not new. */
  skipTo(count) {
    [this.#known, this.atEnd, this.furtherBack] = [count, [], []];
  }

  /**
   * Takes the rows of a model that replaces the old one.
   * @param {RunModel} model
   */
  moveTo({ rows, byId }) {
    /** @param {Row[]} old */
    const same = (old) => old.flatMap(({ id }) => byId.get(id) ?? []);
    [this.atEnd, this.furtherBack] = [same(this.atEnd), same(this.furtherBack)];
    this.#known = Math.min(this.#known, rows.length);
  }

  /**
   * @param {Layout} layout
   * @param {boolean} isAtEnd
   * @param {(row: Row) => boolean} isOnScreen
   */
  update(layout, isAtEnd, isOnScreen) {
    const arrived = layout.model.rows.slice(this.#known, layout.rowCount);
    if (arrived.length > 0) {
      const last = lastBefore(layout.model.topRows, this.#known);
      const direction = layout.view.newest ? -1 : 1;
      for (const row of arrived) {
        const isLater = !last || isInside(row, last) || (row.order - last.order) * direction > 0;
        (isLater ? this.atEnd : this.furtherBack).push(row);
      }
      this.#known = layout.rowCount;
    }
    if (isAtEnd) this.atEnd = [];
    this.furtherBack = this.furtherBack.filter((row) => !isOnScreen(row));
  }
}

/**
 * Returns the row that ended the timeline when there were only `count`.
 * @param {Row[] | null} rows
 * @param {number} count
 * @returns {Row | undefined}
 */
function lastBefore(rows, count) {
  const row = rows?.findLast((each) => each.number < count && !each.isIncidental);
  return row && (lastBefore(row.children, count) ?? row);
}

/**
 * @param {Row} row
 * @param {Row} outer
 * @returns {boolean}
 */
function isInside({ container }, outer) {
  return container !== null && (container === outer || isInside(container, outer));
}
