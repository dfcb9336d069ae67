// The metadata of every row of a run, with no HTML. Filters, totals and replay use this alone.

import { clock, elapsed } from "../../lib/format.js";
import { clamp } from "../../lib/numbers.js";
import { required } from "../../lib/required.js";
import { Row } from "./row.js";

// The shortest wait that counts as a gap. A shorter one is the model thinking.
const GAP_MS = 30_000;
// Where a run has no times, rows are spaced this far apart, for the strip and the replay.
const UNTIMED_STEP_MS = 1000;
/** @type {Set<Status | null>} */
const ERROR_STATUSES = new Set(["failed", "unfinished", "interrupted"]);

export class RunModel {
  /** @type {Row[]} */
  rows = [];
  /** @type {Map<string, Row>} */
  byId = new Map();
  /** @type {Row[]} The rows that are in no turn or subagent. */
  topRows = [];

  /** @type {Sample[]} */
  samples = [];
  /** @type {Set<string>} */
  tools = new Set();
  /** @type {Map<number, {attempt: number, parallel: boolean}>} By session number. */
  sessions = new Map();
  /** @type {About | null} */
  about = null;
  /** @type {Diagnosis | null} The latest diagnosis that the source has sent. */
  diagnosis = null;
  /** Whether any row has a time. */
  timed = false;
  start = 0;
  end = 0;

  /** Each finding with its first and last rows, if both have arrived. */
  get findingSpans() {
    return (this.diagnosis?.findings ?? []).flatMap((finding) => {
      const [first, last] = [this.byId.get(finding.first), this.byId.get(finding.last)];
      return first && last ? [{ finding, first, last }] : [];
    });
  }

  /** @param {number | null} number */
  rowAt(number) {
    return number === null ? null : (this.rows[number] ?? null);
  }

  /**
   * Returns how far through the run a moment is, from 0 to 1.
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
  recompute() {
    const {
      stats: { startedAt, durationMs },
      loaded,
    } = required(this.about);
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
    this.#findGaps(this.topRows, this.start, "gap");
    this.#findGaps(this.topRows, this.start, "runtimeGap");
  }

  /**
   * Returns a row's status at a moment of the replay, or now if `time` is null.
   * @param {Row} row
   * @param {number | null} time
   */
  statusOf(row, time) {
    if (row.status === null) return null;
    if (time !== null && time < row.runsUntil) return "running";
    return row.status === "running" && this.about?.stale ? "unfinished" : row.status;
  }

  /**
   * Whether a row counts as an error. A cancelled one does not; for a turn, its last row does.
   * @param {Row} row
   * @param {number | null} time
   */
  isError(row, time) {
    return row.status !== null && !row.isTurn && ERROR_STATUSES.has(this.statusOf(row, time));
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
    const { attempt, parallel } = required(this.sessions.get(number));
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
    if (row.container) row.container.children ??= [];
    (row.container?.children ?? this.topRows).push(row);
    return row;
  }

  /**
   * @param {Row} row
   * @param {TurnMetadata} metadata
   */
  #describeTurn(row, [number, session, attempt, parallel]) {
    row.turnInfo = { number, session };
    if (!this.sessions.has(session)) this.sessions.set(session, { attempt, parallel });
    if (!parallel || row.version > 1) return;

    // The turn that it began beside is the latest of another session.
    const other = this.topRows.findLast((each) => each.isTurn && each.session !== session);
    for (const each of [session, other?.session ?? session]) {
      required(this.sessions.get(each)).parallel = true;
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
      if (row.children) busyUntil = this.#findGaps(row.children, busyUntil, field);
      if (!row.isTurn) busyUntil = Math.max(busyUntil, row.end ?? 0);
    }
    return busyUntil;
  }
}
