// What is known of one row without fetching it.

export class Row {
  name = "";
  /** @type {Status | null} */
  status = null;
  /** @type {number | null} */
  start = null;
  /** @type {number | null} */
  end = null;
  /**
   * For a call that changes files, their paths.
   * @type {string[] | null}
   */
  files = null;
  /**
   * For a turn, its own number and its session's.
   * @type {{number: number, session: number} | null}
   */
  facts = null;
  /**
   * The turn or subagent's own rows.
   * @type {Row[] | null}
   */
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
  /**
   * The loop that it is part of.
   * @type {Loop | null}
   */
  loop = null;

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

  /** @returns {number | null} */
  get session() {
    return (this.isTurn ? this : this.turn)?.facts?.session ?? null;
  }

  /** When it stopped running. What never finished ran until its turn ended. */
  get settled() {
    if (this.status === "running") return Infinity;
    if (this.status === "unfinished") return this.turn?.end ?? this.when;
    return this.end ?? this.when;
  }
}
