// The metadata of one event of the timeline, with no HTML.

/** @type {Readonly<CallMetadata>} */
export const PLAIN_CALL = Object.freeze({});

export class Row {
  name = "";
  /** @type {Status | null} */
  status = null;
  /** @type {number | null} */
  start = null;
  /** @type {number | null} */
  end = null;
  /** @type {Activity | null} For a call, what it does. */
  activity = null;
  /** For a call, what sets it apart. */
  call = PLAIN_CALL;
  /** @type {string[] | null} For a call that changes files, their paths after any later moves. */
  files = null;
  /** @type {string[] | null} The same, one for each of `call.paths`, so perhaps with repeats. */
  paths = null;
  /**
   * For a turn, its own number, its session's, and its cost.
   * @type {{number: number, session: number, undone: boolean, cost: TurnCost | undefined} | null}
   */
  turnInfo = null;
  /** @type {Row[] | null} For a turn or a subagent's call, the rows inside it. */
  children = null;
  /** Its time, or for a row without one, that of the row before. */
  when = 0;
  /** @type {number | null} Its end, on the same scale as `when`. */
  until = null;
  /** The idle time before it in milliseconds, or 0 if that was short. */
  gap = 0;
  /** The same, when runtime lines count as something happening. */
  runtimeGap = 0;
  /** How many times it has changed. */
  version = 0;
  /** Its place in the layout, shown or not. */
  order = 0;
  /** The gap that the layout shows above it. */
  gapAbove = 0;
  /** @type {Loop | null} The loop that it is part of. */
  loop = null;
  /** @type {Work | null} The stretch of work that it is part of, in a conversation. */
  work = null;
  /** Whether a conversation shows it whole: a reply, or a message in the user's name. */
  isSaid = false;
  /** Whether a conversation shows it with no work opened. */
  standsOut = false;
  /** Whether it does so only until later rows take its place. */
  isPassing = false;
  /** For a turn, how many lines of work a conversation gives it. */
  workLines = 0;

  /**
   * @param {number} number
   * @param {string} id
   * @param {Kind} kind
   * @param {Row | null} turn
   * @param {Row | null} parent
   */
  constructor(number, id, kind, turn, parent) {
    this.number = number;
    this.id = id;
    this.kind = kind;
    this.turn = turn;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /** @returns {Row | null} */
  get container() {
    return this.parent ?? this.turn;
  }

  get isTurn() {
    return this.kind === "turn_started";
  }

  /** Whether it shows only when runtime lines do: it is one, or a reply with nothing in it. */
  get isIncidental() {
    const isSaid = this.kind === "message" || this.kind === "thought";
    return this.kind === "runtime" || (isSaid && this.name === "blank");
  }

  /** @returns {number | null} */
  get session() {
    return (this.isTurn ? this : this.turn)?.turnInfo?.session ?? null;
  }

  /** @returns {boolean} Whether it is, or is in, a turn that the user took back. */
  get isUndone() {
    return this.turnInfo?.undone ?? this.container?.isUndone ?? false;
  }

  /** When it stopped running: Infinity if it still runs, its turn's end if it never finished. */
  get runsUntil() {
    if (this.status === "running") return Infinity;
    if (this.status === "unfinished") return this.turn?.until ?? this.when;
    return this.until ?? this.when;
  }

  /** The message that a turn begins with. */
  get prompt() {
    return this.children?.find((child) => child.kind === "message");
  }
}
