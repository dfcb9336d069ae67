// Calls, errors and tokens of the run, each turn and each subagent, now or at a moment of replay.

/** @typedef {{calls: number, errors: number, tokens: number | null}} Counts */

/** @returns {Counts} */
const blank = () => ({ calls: 0, errors: 0, tokens: null });

export class Totals {
  run = blank();
  turns = 0;
  /**
   * The run's errors, by what went wrong.
   * @type {Map<string, number>}
   */
  errors = new Map();
  /** @type {Map<Row, Counts>} */
  #byRow = new Map();

  /**
   * @param {Model} model
   * @param {number | null} time
   */
  constructor(model, time) {
    const until = time ?? Infinity;
    for (const row of model.rows) {
      if (row.when > until) continue;
      if (row.isTurn) this.turns += 1;
      if (row.kind === "tool_call") this.#add(row.container, "calls", 1);
      if (model.wentWrong(row, time)) {
        this.#add(row.container, "errors", 1);
        const sort = errorSort(row, model.statusOf(row, time));
        this.errors.set(sort, (this.errors.get(sort) ?? 0) + 1);
      }
    }
    for (const [sampled, number, tokens] of model.samples) {
      const owner = model.rowAt(number);
      if (tokens !== null && (sampled ?? owner?.when ?? 0) <= until)
        this.#add(owner, "tokens", tokens);
    }
  }

  /** @param {Row} row */
  of(row) {
    return this.#byRow.get(row) ?? blank();
  }

  /**
   * @param {Row | null} container
   * @param {keyof Counts} name
   * @param {number} amount
   */
  #add(container, name, amount) {
    this.run[name] = (this.run[name] ?? 0) + amount;
    for (let row = container; row; row = row.container) {
      const counts = this.of(row);
      counts[name] = (counts[name] ?? 0) + amount;
      this.#byRow.set(row, counts);
    }
  }
}

/**
 * @param {Row} row
 * @param {Status | null} status
 */
function errorSort(row, status) {
  if (row.kind === "tool_call") return `${status} call`;
  return row.kind === "turn_failed" ? `${status} turn` : "other failure";
}
