// Tells a run's rows apart: what was said, which is shown whole, and the work in between.
//
// A stretch of work has no row of its own in the model. As with a loop, its line is drawn above
// the first of its rows, or in that row's place while the work is folded.

import { Memo } from "../../lib/memo.js";

// The notices that can answer the agent's last word, so that the turn goes on after a reply.
const PROMPTING_NOTICES = ["notice", "hook", "command"];
// The notices that stay in sight: what the user ran, and what the reader must not miss.
const SHOWN_NOTICES = ["command", "compaction", "loss"];
// The calls without which the user's next words would make no sense.
/** @type {(Activity | null)[]} */
const PUT_TO_THE_USER = ["refused", "question", "plan"];

/** The rows between two things that were said. */
export class Work {
  /** @type {Row[]} In the order that they happened, without the rows nested in them. */
  rows = [];
  isOpen = false;
  /** Whether it is worth no line while it is folded, as a lone thought or a turn's end is not. */
  isSlight = true;
  /** @type {Work[]} The stretches of its turn that have a line. */
  inTurn = [];
}

export class Conversation {
  /** @type {Set<string>} The ids of rows whose work has been opened. */
  #opened = new Set();
  /** @type {Set<string>} The ids of rows that stay in sight because the user was reading them. */
  #staying = new Set();
  /** @type {Memo<void>} */
  #sorted = new Memo();
  #wasLoaded = false;

  /** @param {RunPage} page */
  constructor(page) {
    this.page = page;
  }

  /** Takes in new rows. Call it before the layout changes, to see what is on the screen. */
  update() {
    const { model } = this.page;
    this.#sorted.get([model.about], () => {
      this.#keepWhatIsBeingRead();
      this.#sort(model.topRows, null);
      this.#wasLoaded = model.about?.loaded ?? false;
    });
  }

  /**
   * @param {Work} work
   * @param {boolean} isOpen
   */
  setOpen(work, isOpen) {
    work.isOpen = isOpen;
    if (isOpen) this.#opened.add(work.rows[0].id);
    else for (const { id } of work.rows) this.#opened.delete(id);
  }

  /**
   * Opens the work that hides this row, and says whether there was any.
   * @param {Row} row
   */
  reveal(row) {
    if (!row.work || row.work.isOpen || row.standsOut) return false;
    this.setOpen(row.work, true);
    return true;
  }

  /** A running turn's latest message and call give way to the next, but not under a reader. */
  #keepWhatIsBeingRead() {
    const { viewport, live, layout, selected } = this.page;
    this.#staying.clear();
    if (!layout.foldsWork || viewport.pinned === live.end) return;
    const rows = [selected, ...(this.#wasLoaded ? viewport.visibleRows : [])];
    for (const row of rows) if (row?.isPassing) this.#staying.add(row.id);
  }

  /**
   * @param {Row[]} rows
   * @param {Row | null} turn
   */
  #sort(rows, turn) {
    const isRunning = turn !== null && this.page.model.statusOf(turn, null) === "running";
    const replies = repliesAmong(rows, isRunning || turn?.status === "completed");
    const calls = rows.filter((row) => row.kind === "tool_call");
    const shownCall = calls.find(({ id }) => this.#staying.has(id)) ?? (isRunning && calls.at(-1));
    /** @type {Work[]} */
    const stretches = [];
    /** @type {Work | null} */
    let work = null;
    for (const row of rows) {
      const stays = this.#staying.has(row.id);
      row.isSaid = isPrompt(row) || replies.has(row) || (stays && row.kind === "message");
      row.isPassing = row === shownCall || (row.isSaid && row.name === "agent");
      if (row.isTurn) this.#sort(row.children ?? [], row);
      if (row.isTurn || row.isSaid || row.kind === "turn_failed") {
        [work, row.work, row.standsOut] = [null, null, true];
        continue;
      }
      work ??= new Work();
      if (work.rows.length === 0) stretches.push(work);
      work.rows.push(row);
      work.isOpen ||= this.#opened.has(row.id);
      assign(row, work);
      work.isSlight &&= row.standsOut || this.#isSlight(row);
      row.standsOut ||= row.isPassing;
    }
    const lined = stretches.filter((each) => !each.isSlight);
    for (const each of stretches) each.inTurn = turn ? lined : [];
    if (turn) turn.workLines = lined.length;
  }

  /** @param {Row} row */
  #isSlight(row) {
    const isSaid = row.kind === "message" && !row.isIncidental;
    const isWork = row.kind === "tool_call" || isSaid || row.children !== null;
    return !isWork && !this.page.model.isError(row, null);
  }
}

/**
 * Whether a person wrote the row, or their program did in their name.
 * @param {Row} row
 */
function isPrompt({ kind, name }) {
  return kind === "message" && (name === "user" || name === "generated");
}

/**
 * Returns the agent's messages that lead to no call, and if `orLast` its last one in any case.
 * @param {Row[]} rows
 * @param {boolean} orLast
 */
function repliesAmong(rows, orLast) {
  /** @type {Set<Row>} */
  const replies = new Set();
  let leadsToCall = false;
  for (let index = rows.length - 1; index >= 0; index--) {
    const row = rows[index];
    if (row.isIncidental) continue;
    if (row.kind === "tool_call") leadsToCall = true;
    else if (row.kind === "message" && row.name === "agent") {
      if (!leadsToCall || (orLast && replies.size === 0)) replies.add(row);
    } else if (row.kind === "message" || row.kind.startsWith("turn_")) leadsToCall = false;
    else if (row.kind === "notification" && PROMPTING_NOTICES.includes(row.name))
      leadsToCall = false;
  }
  return replies;
}

/**
 * Puts a row, and those inside it, in a stretch of work.
 * @param {Row} row
 * @param {Work} work
 */
function assign(row, work) {
  row.work = work;
  row.isSaid = isPrompt(row);
  row.standsOut =
    row.isSaid ||
    row.isIncidental ||
    PUT_TO_THE_USER.includes(row.activity) ||
    row.call.waits === true ||
    (row.kind === "notification" && isShownNotice(row));
  if (row.children) for (const child of row.children) assign(child, work);
}

/** @param {Row} row */
function isShownNotice({ name, parent, status }) {
  const matters = SHOWN_NOTICES.includes(name) || status === "failed";
  return matters && (parent === null || parent.isTurn);
}
