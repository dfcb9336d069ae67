// Draws the line that stands for a stretch of work, with its turn's link to the changes.

import { create, findRequired, setAttribute, setText } from "../../lib/dom.js";
import * as format from "../../lib/format.js";
import { Memo } from "../../lib/memo.js";
import { addressOf, DEFAULT_VIEW } from "../view.js";
import { WorkSummary } from "./work-summary.js";

/** @type {WeakMap<HTMLElement, Memo<void>>} Scrolling redraws rows, but sums nothing up again. */
const worded = new WeakMap();

/**
 * @param {RunPage} page
 * @param {Row} row The row that carries the line.
 * @param {HTMLElement} element
 * @param {Work} work
 */
export function drawWork(page, row, element, work) {
  if (!worded.has(element)) {
    element.append(page.parts.workLine.content.cloneNode(true));
    worded.set(element, new Memo());
  }
  // A running turn's time goes on with no new rows.
  const second = row.turn?.status === "running" && Math.floor(page.now / 1000);
  worded.get(element)?.get([page.layout, second], () => drawWords(page, element, work));
  const isSelected = row.id === page.view.event;
  const head = findRequired(element, ".head");
  setAttribute(head, "aria-expanded", work.isOpen);
  setAttribute(head, "aria-current", (isSelected && page.layout.showsFoldedWork(row)) || null);
  setAttribute(head, "tabindex", isSelected ? 0 : -1);
}

/**
 * Returns a turn's cost. Only the whole turn's is known, so a replay shows it once that is over.
 * @param {RunPage} page
 * @param {Row} turn
 */
export function costOf({ time }, turn) {
  const cost = (time === null || (turn.end ?? Infinity) <= time) && turn.turnInfo?.cost;
  return cost ? format.cost(...cost) : null;
}

/**
 * @param {RunPage} page
 * @param {HTMLElement} element
 * @param {Work} work
 */
function drawWords(page, element, work) {
  const summary = new WorkSummary(page, work);
  const turn = work.inTurn.at(-1) === work ? work.rows[0].turn : null;
  const whole = work.inTurn.length === 1 ? turn : null;
  const until =
    whole && page.model.statusOf(whole, page.time) === "running" ? page.now : page.model.end;
  const ms = (whole && page.model.timeTaken(whole, page.time, until)) ?? summary.durationMs;
  const figures = [ms && roughDuration(ms), whole && costOf(page, whole)].filter(Boolean);
  const words = create("span");
  for (const { text, tone } of summary.phrases) {
    words.append(words.firstChild ? ", " : "", create("span", tone, text));
  }
  if (figures.length) words.append(create("span", "figures", `; ${figures.join(", ")}`));
  const shown = findRequired(element, ".words");
  if (shown.textContent !== words.textContent) shown.replaceChildren(...words.childNodes);
  const matches = work.isOpen ? 0 : summary.matches;
  setText(
    element.querySelector(".inside"),
    matches ? format.plural(matches, "match", "matches") : "",
  );
  drawChangesLink(page, findRequired(element, "a"), turn);
}

/**
 * @param {RunPage} page
 * @param {HTMLElement} link
 * @param {Row | null} turn
 */
function drawChangesLink(page, link, turn) {
  const count = turn ? new Set(filesChanged(page, turn)).size : 0;
  link.hidden = count === 0;
  if (link.hidden) return;
  const part = `turn:${turn?.turnInfo?.number}`;
  setText(link, `${format.plural(count, "file")} changed`);
  setAttribute(link, "href", addressOf({ ...DEFAULT_VIEW, tab: "changes", part }));
  setAttribute(link, "data-changes", part);
}

/**
 * @param {RunPage} page
 * @param {Row} row
 * @returns {string[]}
 */
function filesChanged(page, row) {
  const own = page.model.statusOf(row, page.time) === "completed" ? (row.files ?? []) : [];
  return row.children ? own.concat(row.children.flatMap((it) => filesChanged(page, it))) : own;
}

/** @param {number} ms */
function roughDuration(ms) {
  const [seconds, minutes] = [Math.round(ms / 1000), Math.round(ms / 60_000)];
  if (seconds < 90) return seconds ? `${seconds} s` : "";
  return minutes < 60 ? `${minutes} min` : format.duration(ms);
}
