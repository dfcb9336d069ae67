// What is known of every row without fetching it. Filters, totals and replay work on this alone.

import { clock, elapsed } from "./format.js";

// A shorter wait is the model thinking, not a gap.
const GAP_MS = 30_000;
// Where a trace has no times, rows are spaced this far apart, for the strip and the replay.
const UNTIMED_STEP_MS = 1000;
const WENT_WRONG = new Set(["failed", "unfinished", "interrupted"]);

class Row {
  /** The turn or subagent's own rows. */
  items = null;
  /** Its time, or for a row without one, that of the row before. */
  when = 0;
  /** How long nothing happened before it, if that was long. */
  gap = 0;
  /** The same, when runtime lines count as something happening. */
  runtimeGap = 0;
  /** Counts its changes. */
  version = 0;
  /** Its place in the layout, shown or not. */
  order = 0;
  /** The gap that the layout shows above it. */
  gapAbove = 0;
  /** The loop that it is part of. */
  loop = null;

  constructor(number, id, kind, turn, parent) {
    this.number = number;
    this.id = id;
    this.kind = kind;
    this.turn = turn;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
  }

  get container() {
    return this.parent ?? this.turn;
  }

  get isTurn() {
    return this.kind === "turn_started";
  }

  get session() {
    return (this.isTurn ? this : this.turn)?.facts.session ?? null;
  }

  /** When it stopped running. What never finished ran until its turn ended. */
  get settled() {
    if (this.status === "running") return Infinity;
    if (this.status === "unfinished") return this.turn?.end ?? this.when;
    return this.end ?? this.when;
  }
}

export class Model {
  rows = [];
  byId = new Map();
  top = [];
  /** Each is `[time, row, tokens, context used, context size]`. */
  samples = [];
  tools = new Set();
  /** By session number: `{attempt, parallel}`. */
  sessions = new Map();
  about = null;
  /** The source's latest message of that type. */
  diagnosis = null;
  timed = false;
  start = 0;
  end = 0;

  /** Takes a message of the source's. The fields are those of traceviz/render/metadata.py. */
  apply({ rows, samples, about }) {
    for (const [number, id, kind, name, status, start, end, turn, parent, extra] of rows) {
      const row = this.rows[number] ?? this.#add(number, id, kind, turn, parent);
      row.name = name;
      row.status = status;
      row.start = start;
      row.end = end;
      row.version += 1;
      if (row.isTurn) this.#describeTurn(row, extra);
      else row.files = extra;
    }
    for (const sample of samples) this.samples.push(sample);
    this.about = about;
  }

  /** Works out what depends on all the rows. Call it before drawing, after any `apply`. */
  settle() {
    const { startedAt, durationMs } = this.about.stats;
    const first = this.rows.find((row) => row.start !== null);
    this.timed = first !== undefined;
    this.start = this.timed
      ? Math.min(first.start, startedAt ? Date.parse(startedAt) : Infinity)
      : 0;
    this.end = this.start + (this.timed && this.about.loaded ? (durationMs ?? 0) : 0);
    this.tools.clear();
    let when = this.start;
    for (const row of this.rows) {
      when = row.when = this.timed ? (row.start ?? when) : row.number * UNTIMED_STEP_MS;
      this.end = Math.max(this.end, row.end ?? when);
      if (row.kind === "tool_call") this.tools.add(row.name);
    }
    this.#findGaps(this.top, this.start, "gap");
    this.#findGaps(this.top, this.start, "runtimeGap");
  }

  /** Its status at a moment of the replay, or with null, now. */
  statusOf(row, time) {
    if (row.status === null) return null;
    if (time !== null && time < row.settled) return "running";
    return row.status === "running" && this.about.stale ? "unfinished" : row.status;
  }

  /** A turn's failure is told by the row that ends it. Being cancelled is no failure. */
  wentWrong(row, time) {
    return row.status !== null && !row.isTurn && WENT_WRONG.has(this.statusOf(row, time));
  }

  timeLabel(time, sinceStart) {
    if (!this.timed) return `event ${Math.round(time / UNTIMED_STEP_MS)}`;
    return sinceStart ? elapsed(time - this.start) : clock(time);
  }

  sessionLabel(number) {
    const { attempt, parallel } = this.sessions.get(number);
    const marks = [attempt > 1 && `retry ${attempt - 1}`, parallel && "parallel"].filter(Boolean);
    return `Session ${number}${marks.length ? ` (${marks.join(", ")})` : ""}`;
  }

  #add(number, id, kind, turn, parent) {
    const row = new Row(number, id, kind, this.rows[turn] ?? null, this.rows[parent] ?? null);
    this.rows[number] = row;
    this.byId.set(id, row);
    (row.container ? (row.container.items ??= []) : this.top).push(row);
    return row;
  }

  #describeTurn(row, [number, session, attempt, parallel]) {
    row.facts = { number, session, attempt };
    if (!this.sessions.has(session)) this.sessions.set(session, { attempt, parallel });
    if (!parallel || row.version > 1) return;
    this.sessions.get(session).parallel = true;
    // The turn that it began beside is the latest of another session.
    const other = this.top.findLast((each) => each.isTurn && each.session !== session);
    if (other) this.sessions.get(other.session).parallel = true;
  }

  #findGaps(rows, busyUntil, field) {
    for (const row of rows) {
      if (row.kind === "runtime" && field === "gap") continue;
      const wait = row.when - busyUntil;
      row[field] = wait >= GAP_MS ? wait : 0;
      busyUntil = Math.max(busyUntil, row.when);
      if (row.items) busyUntil = this.#findGaps(row.items, busyUntil, field);
      if (!row.isTurn) busyUntil = Math.max(busyUntil, row.end ?? 0);
    }
    return busyUntil;
  }
}
