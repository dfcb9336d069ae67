// Calls, errors and tokens of the run, each turn and each subagent, now or at a moment of replay.

const blank = () => ({ calls: 0, errors: 0, tokens: null });

export class Totals {
  run = blank();
  turns = 0;
  /** The run's errors, by what went wrong. */
  errors = new Map();
  #byRow = new Map();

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
      const owner = model.rows[number] ?? null;
      if (tokens !== null && (sampled ?? owner?.when ?? 0) <= until)
        this.#add(owner, "tokens", tokens);
    }
  }

  of(row) {
    return this.#byRow.get(row) ?? blank();
  }

  #add(container, name, amount) {
    this.run[name] += amount;
    for (let row = container; row; row = row.container) {
      if (!this.#byRow.has(row)) this.#byRow.set(row, blank());
      this.#byRow.get(row)[name] += amount;
    }
  }
}

function errorSort(row, status) {
  if (row.kind === "tool_call") return `${status} call`;
  return row.kind === "turn_failed" ? `${status} turn` : "other failure";
}
