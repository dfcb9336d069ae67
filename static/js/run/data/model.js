// The metadata of every row of a run, with no HTML. Filters, totals and replay use this alone.

import { clock, elapsed } from "../../lib/format.js";
import { required } from "../../lib/required.js";
import { PLAIN_CALL, Row } from "./row.js";

// The shortest wait that counts as a gap. A shorter one is the model thinking.
export const GAP_MS = 30_000;
// Where a run has no times, rows are spaced this far apart, for the strip and the replay.
export const UNTIMED_STEP_MS = 1000;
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
  /** Whether its rows have times. If not, `start`, `end` and each `when` stand for their order. */
  timed = false;
  start = 0;
  end = 0;
  /** @type {Map<string, string>} For each file that was moved, the path that it first had. */
  firstPaths = new Map();
  /** @type {Row | null} The last turn, if it looks completed but the run goes on. */
  #continuing = null;
  /** @type {string[]} For a run with no times, its events' ids in order. */
  #steps = [];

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

  /** @param {RowsMessage} message */
  apply({ rows, samples, about }) {
    for (const [
      number,
      id,
      kind,
      name,
      status,
      start,
      end,
      turn,
      parent,
      extra,
      activity,
    ] of rows) {
      const row = this.rows[number] ?? this.#add(number, id, kind, turn, parent);
      row.name = name;
      row.status = status;
      row.activity = activity;
      row.start = start;
      row.end = end;
      row.version += 1;
      if (row.isTurn) this.#describeTurn(row, /** @type {TurnMetadata} */ (extra));
      else row.call = /** @type {CallMetadata | null} */ (extra) ?? PLAIN_CALL;
    }
    for (const sample of samples) this.samples.push(sample);
    this.about = about;
  }

  /** Works out what depends on all the rows. Call it before drawing, after any `apply`. */
  recompute() {
    const {
      stats: { startedAt, durationMs, status },
      loaded,
      moves,
    } = required(this.about);
    const first = this.rows.find((row) => row.start !== null)?.start ?? null;
    this.timed = first !== null && !hasOnlyFileTime(this.rows, first);
    const began = Math.min(first ?? 0, startedAt ? Date.parse(startedAt) : Infinity);
    this.start = this.timed ? began : 0;
    this.end = this.start + (this.timed && loaded ? (durationMs ?? 0) : 0);
    this.tools.clear();
    this.#steps = [];
    if (!this.timed) this.#placeInOrder(this.topRows);
    let when = this.start;
    for (const row of this.rows) {
      if (this.timed) {
        when = row.when = row.start ?? when;
        row.until = row.end;
      }
      this.end = Math.max(this.end, row.until ?? when);
      if (row.kind === "tool_call") this.tools.add(row.name);
    }
    const turns = this.topRows.filter((row) => row.isTurn);
    const goesOn = loaded && status === "running" && turns.every((it) => it.status !== "running");
    this.#continuing =
      goesOn && turns.at(-1)?.status === "completed" ? required(turns.at(-1)) : null;
    this.#followMoves(moves);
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
    if (row === this.#continuing || (time !== null && time < row.runsUntil)) return "running";
    return row.status === "running" && this.about?.stale ? "unfinished" : row.status;
  }

  /**
   * Returns a row's status as it is shown, which for a call can be finer.
   * @param {Row} row
   * @param {number | null} time
   * @returns {Status | "waiting" | "background" | "lost" | null}
   */
  stateOf(row, time) {
    const status = this.statusOf(row, time);
    const { waits, waitedMs = 0, background, resultLost } = row.call;
    if (status === "running") {
      const isReplayedWait = time !== null && time < row.when + waitedMs;
      return isReplayedWait || (waits && row.end === null) ? "waiting" : status;
    }
    if (status === "unfinished" && resultLost) return "lost";
    return status === "completed" && background ? "background" : status;
  }

  /**
   * Returns how long a row has run, without its wait for a person, or null if that is not known.
   * @param {Row} row
   * @param {number | null} time
   * @param {number} now
   */
  timeTaken(row, time, now) {
    const state = this.stateOf(row, time);
    const isOpen = state === "running" || state === "unfinished";
    const isUnknown = state === "waiting" || state === "background" || state === "lost";
    if (isUnknown || (state === "unfinished" && row.call.waits)) return null;
    const until = row === this.#continuing ? Infinity : row.runsUntil;
    const end = isOpen ? Math.min(until, time ?? now) : row.end;
    if (row.start === null || end === null) return null;
    return Math.max(0, end - row.start - (row.call.waitedMs ?? 0));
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
    if (!this.timed) return `event ${this.#steps[Math.floor(time / UNTIMED_STEP_MS)] ?? 0}`;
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
  #describeTurn(row, [number, session, attempt, parallel, undone, cost]) {
    row.turnInfo = { number, session, undone, cost };
    if (!this.sessions.has(session)) this.sessions.set(session, { attempt, parallel });
    if (!parallel || row.version > 1) return;

    // The turn that it began beside is the latest of another session.
    const other = this.topRows.findLast((each) => each.isTurn && each.session !== session);
    for (const each of [session, other?.session ?? session]) {
      required(this.sessions.get(each)).parallel = true;
    }
  }

  /**
   * Gives rows with no times a step each. A turn or a subagent lasts until its last row.
   * @param {Row[]} rows
   */
  #placeInOrder(rows) {
    const latest = () => Math.max(0, this.#steps.length - 1) * UNTIMED_STEP_MS;
    for (const row of rows) {
      if (row.kind !== "runtime") this.#steps.push(row.id);
      row.when = latest();
      if (row.children) this.#placeInOrder(row.children);
      row.until = latest();
    }
  }

  /**
   * Names each call's files by the paths that they have in the end.
   * @param {About["moves"]} moves
   */
  #followMoves(moves) {
    const left = [...moves].sort((a, b) => a[0] - b[0]);
    /** @type {Map<string, string>} */
    const lastPaths = new Map();
    /** @param {string} path */
    const last = (path) => lastPaths.get(path) ?? path;
    this.firstPaths.clear();
    for (let number = this.rows.length - 1; number >= 0; number -= 1) {
      while ((left.at(-1)?.[0] ?? -1) >= number) {
        const [, from, to] = required(left.pop());
        this.firstPaths.set(last(to), from);
        lastPaths.set(from, last(to));
      }
      const row = this.rows[number];
      const { paths = null } = row.call;
      row.paths = paths && lastPaths.size ? paths.map(last) : paths;
      row.files = row.paths === paths ? paths : [...new Set(row.paths)];
    }
  }

  /**
   * @param {Row[]} rows
   * @param {number} busyUntil
   * @param {"gap" | "runtimeGap"} field
   */
  #findGaps(rows, busyUntil, field) {
    for (const row of rows) {
      if (row.isIncidental && field === "gap") continue;
      const wait = row.when - busyUntil;
      row[field] = wait >= GAP_MS ? wait : 0;
      busyUntil = Math.max(busyUntil, row.when);
      if (row.children) busyUntil = this.#findGaps(row.children, busyUntil, field);
      if (!row.isTurn) busyUntil = Math.max(busyUntil, row.end ?? 0);
    }
    return busyUntil;
  }
}

/**
 * Whether the only time is the file's own, as in a header line, and its messages have none.
 * @param {Row[]} rows
 * @param {number} first
 */
function hasOnlyFileTime(rows, first) {
  return (
    rows.every(({ start, end }) => (start ?? first) === first && (end ?? first) === first) &&
    rows.some(({ kind, start }) => start === null && (kind === "message" || kind === "tool_call"))
  );
}
