// Counts calls, errors and tokens for the run, each turn and each subagent, up to a given moment.

/** @typedef {{calls: number, errors: number, tokens: number | null}} Counts */

/** @returns {Counts} */
const noCounts = () => ({ calls: 0, errors: 0, tokens: null });

export class Totals {
  run = noCounts();
  turns = 0;
  /** @type {Map<string, number>} The run's errors, by what went wrong. */
  errors = new Map();
  /** @type {Map<Row, Counts>} */
  #byRow = new Map();

  /**
   * @param {RunModel} model
   * @param {number | null} time
   */
  constructor(model, time) {
    const until = time ?? Infinity;
    for (const row of model.rows) {
      if (row.when > until || row.call.step) continue;
      if (row.isTurn) this.turns += 1;
      if (row.kind === "tool_call") this.#add(row.container, "calls", 1);
      if (model.isError(row, time)) {
        this.#add(row.container, "errors", 1);
        const kind = errorKind(row, model.stateOf(row, time));
        this.errors.set(kind, (this.errors.get(kind) ?? 0) + 1);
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
    return this.#byRow.get(row) ?? noCounts();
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
 * @param {string | null} status
 */
function errorKind(row, status) {
  if (status === "lost") return "lost result";
  if (row.call.hiddenFailure) return "hidden failure";
  if (row.kind === "tool_call") return `${status} call`;
  return row.kind === "turn_failed" ? `${status} turn` : "other failure";
}
