// Puts a stretch of work into words, such as "14 reads, 3 edits, tests passed".
//
// Each call counts once, a subagent's too: by what it did, or else by why it did not.

import * as format from "../../lib/format.js";

/** @type {Record<string, [one: string, many?: string]>} In the order that they are told. */
const NOUNS = {
  read: ["read"],
  search: ["search", "searches"],
  fetch: ["web request"],
  edit: ["edit"],
  command: ["command"],
  subagent: ["subagent"],
  question: ["question"],
  plan: ["plan"],
  other: ["other call"],
  refused: ["refused call"],
  cancelled: ["cancelled call"],
};
/** @type {Record<string, [one: string, many?: string]>} */
const TROUBLES = {
  failed: ["failed call"],
  unfinished: ["unfinished call"],
  failure: ["other failure"],
};

/** @typedef {{text: string, tone: "" | "bad" | "good" | "busy"}} Phrase */

export class WorkSummary {
  /** How many of its rows match the search. */
  matches = 0;
  /** @type {Map<string, number>} */
  #counts = new Map();
  /** @type {boolean[]} Whether each run of the tests passed. */
  #testRuns = [];
  /** What the runs were of. Where a linter ran on the same line, it may be that which failed. */
  #tested = "tests";
  /** @type {Row[]} */
  #running = [];
  #start = Infinity;
  #end = -Infinity;
  #page;

  /**
   * Sums the work up as it was at the page's moment.
   * @param {RunPage} page
   * @param {Work} work
   */
  constructor(page, work) {
    this.#page = page;
    for (const row of work.rows) this.#add(row);
  }

  /** The time from its first event to its last, or null if that is not recorded. */
  get durationMs() {
    return this.#end > this.#start ? this.#end - this.#start : null;
  }

  /** @returns {Phrase[]} */
  get phrases() {
    const [done, troubles] = [this.#counted(NOUNS, ""), this.#counted(TROUBLES, "bad")];
    const phrases = [...done, ...troubles, ...this.#tests(), ...this.#underWay()];
    // With no other sort of call, there is nothing for these to be other than.
    if (phrases.length === 1) phrases[0].text = phrases[0].text.replace("other ", "");
    const events = format.plural(this.#counts.get("event") ?? 0, "event");
    return phrases.length ? phrases : [{ text: `${events}, no calls`, tone: "" }];
  }

  /** @param {Row} row */
  #add(row) {
    const { model, time, search } = this.#page;
    if (row.isIncidental || row.when > (time ?? Infinity)) return;
    if (search.hits.has(row.number)) this.matches += 1;
    if (row.start !== null) {
      this.#start = Math.min(this.#start, row.start);
      this.#end = Math.max(this.#end, Math.min(time ?? Infinity, row.end ?? row.start));
    }
    if (row.kind !== "tool_call") this.#count(model.isError(row, time) ? "failure" : "event");
    else if (!this.#isToldByItsSteps(row)) this.#addCall(row);
    if (row.children) for (const child of row.children) this.#add(child);
  }

  /** @param {Row} row */
  #isToldByItsSteps(row) {
    if (!row.children?.[0].call.step) return false;
    const { model, time } = this.#page;
    const isOwnFault =
      model.isError(row, time) && !row.children.some((step) => model.isError(step, time));
    return !isOwnFault && row.children[0].when <= (time ?? Infinity);
  }

  /** @param {Row} row */
  #addCall(row) {
    const { model, time } = this.#page;
    const [state, activity] = [model.stateOf(row, time), row.activity ?? "other"];
    const isTest = activity === "test" || activity === "check";
    if (state === "running" || state === "waiting") this.#running.push(row);
    else if (activity === "refused") this.#count("refused");
    else if (state === "cancelled") this.#count("cancelled");
    else if (isTest && (state === "failed" || state === "completed")) {
      const passed = state === "completed" && !row.call.badExit;
      this.#testRuns.push(passed);
      if (activity === "check" && !passed) this.#tested = "checks";
    } else if (state === "failed") this.#count("failed");
    else if (model.isError(row, time)) this.#count("unfinished");
    else this.#count(isTest ? "command" : activity);
  }

  /** @param {string} name */
  #count(name) {
    this.#counts.set(name, (this.#counts.get(name) ?? 0) + 1);
  }

  /**
   * @param {typeof NOUNS} nouns
   * @param {Phrase["tone"]} tone
   * @returns {Phrase[]}
   */
  #counted(nouns, tone) {
    return Object.entries(nouns).flatMap(([name, noun]) => {
      const count = this.#counts.get(name);
      return count ? [{ text: format.plural(count, ...noun), tone }] : [];
    });
  }

  /** @returns {Phrase[]} */
  #tests() {
    const runs = this.#testRuns;
    if (runs.length === 0) return [];
    return [{ text: `${this.#tested} ${outcomeOf(runs)}`, tone: runs.at(-1) ? "good" : "bad" }];
  }

  /** @returns {Phrase[]} */
  #underWay() {
    const { model, time } = this.#page;
    const { length } = this.#running;
    if (length === 0) return [];
    const waits = this.#running.some((row) => model.stateOf(row, time) === "waiting");
    const text = `${format.plural(length, "call")} ${waits ? "waiting for you" : "running"}`;
    return [{ text, tone: "busy" }];
  }
}

/**
 * Tells how a series of test runs went. It ends with how the last one did.
 * @param {boolean[]} runs
 */
function outcomeOf(runs) {
  const last = runs[runs.length - 1];
  const [ending, other] = last ? ["passed", "failed"] : ["failed", "passed"];
  const others = runs.filter((passed) => passed !== last).length;
  if (others === 0) return runs.length > 1 ? `${ending} ${times(runs.length)}` : ending;
  const isOneChange = runs.indexOf(last) === others;
  return `${other} ${times(others)} and ${isOneChange ? "then" : "in the end"} ${ending}`;
}

/** @param {number} count */
function times(count) {
  return ["once", "twice"][count - 1] ?? `${format.number(count)} times`;
}
