// What is known of every row without fetching it. Filters, totals and replay work on this alone.

import { clock, elapsed } from "../../lib/format.js";
import { clamp } from "../../lib/numbers.js";
import { present } from "../../lib/required.js";
import { Row } from "./row.js";

// A shorter wait is the model thinking, not a gap.
const GAP_MS = 30_000;
// Where a trace has no times, rows are spaced this far apart, for the strip and the replay.
const UNTIMED_STEP_MS = 1000;
/** @type {Set<Status | null>} */
const WENT_WRONG = new Set(["failed", "unfinished", "interrupted"]);

export class Model {
  /** @type {Row[]} */
  rows = [];
  /** @type {Map<string, Row>} */
  byId = new Map();
  /** @type {Row[]} */
  top = [];

  /** @type {Sample[]} */
  samples = [];
  /** @type {Set<string>} */
  tools = new Set();
  /**
   * By session number.
   * @type {Map<number, {attempt: number, parallel: boolean}>}
   */
  sessions = new Map();
  /** @type {About | null} */
  about = null;
  /**
   * The source's latest message of that type.
   * @type {Diagnosis | null}
   */
  diagnosis = null;
  timed = false;
  start = 0;
  end = 0;

  /** @param {number | null} number */
  rowAt(number) {
    return number === null ? null : (this.rows[number] ?? null);
  }

  /**
   * How far through the run a moment is, from 0 to 1.
   * @param {number} when
   */
  fractionAt(when) {
    return clamp((when - this.start) / (this.end - this.start || 1), 0, 1);
  }

  /** @param {RowsMessage} message */
  apply({ rows, samples, about }) {
    for (const [number, id, kind, name, status, start, end, turn, parent, extra] of rows) {
      const row = this.rows[number] ?? this.#add(number, id, kind, turn, parent);
      row.name = name;
      row.status = status;
      row.start = start;
      row.end = end;
      row.version += 1;
      if (row.isTurn) this.#describeTurn(row, /** @type {TurnMetadata} */ (extra));
      else row.files = /** @type {string[] | null} */ (extra);
    }
    for (const sample of samples) this.samples.push(sample);
    this.about = about;
  }

  /** Works out what depends on all the rows. Call it before drawing, after any `apply`. */
  settle() {
    const {
      stats: { startedAt, durationMs },
      loaded,
    } = present(this.about);
    const first = this.rows.find((row) => row.start !== null)?.start ?? null;
    this.timed = first !== null;
    this.start = first === null ? 0 : Math.min(first, startedAt ? Date.parse(startedAt) : Infinity);
    this.end = this.start + (this.timed && loaded ? (durationMs ?? 0) : 0);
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

  /**
   * Its status at a moment of the replay, or with null, now.
   * @param {Row} row
   * @param {number | null} time
   */
  statusOf(row, time) {
    if (row.status === null) return null;
    if (time !== null && time < row.settled) return "running";
    return row.status === "running" && this.about?.stale ? "unfinished" : row.status;
  }

  /**
   * A turn's failure is told by the row that ends it. Being cancelled is no failure.
   * @param {Row} row
   * @param {number | null} time
   */
  wentWrong(row, time) {
    return row.status !== null && !row.isTurn && WENT_WRONG.has(this.statusOf(row, time));
  }

  /**
   * @param {number} time
   * @param {boolean} sinceStart
   */
  timeLabel(time, sinceStart) {
    if (!this.timed) return `event ${Math.round(time / UNTIMED_STEP_MS)}`;
    return sinceStart ? elapsed(time - this.start) : clock(time);
  }

  /** @param {number} number */
  sessionLabel(number) {
    const { attempt, parallel } = present(this.sessions.get(number));
    const marks = [attempt > 1 && `retry ${attempt - 1}`, parallel && "parallel"].filter(Boolean);
    return `Session ${number}${marks.length ? ` (${marks.join(", ")})` : ""}`;
  }

  /**
   * @param {number} number
   * @param {string} id
   * @param {Kind} kind
   * @param {number | null} turn
   * @param {number | null} parent
   */
  #add(number, id, kind, turn, parent) {
    const row = new Row(number, id, kind, this.rowAt(turn), this.rowAt(parent));
    this.rows[number] = row;
    this.byId.set(id, row);
    if (row.container) row.container.items ??= [];
    (row.container?.items ?? this.top).push(row);
    return row;
  }

  /**
   * @param {Row} row
   * @param {TurnMetadata} metadata
   */
  #describeTurn(row, [number, session, attempt, parallel]) {
    row.facts = { number, session };
    if (!this.sessions.has(session)) this.sessions.set(session, { attempt, parallel });
    if (!parallel || row.version > 1) return;

    // The turn that it began beside is the latest of another session.
    const other = this.top.findLast((each) => each.isTurn && each.session !== session);
    for (const each of [session, other?.session ?? session]) {
      present(this.sessions.get(each)).parallel = true;
    }
  }

  /**
   * @param {Row[]} rows
   * @param {number} busyUntil
   * @param {"gap" | "runtimeGap"} field
   */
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
