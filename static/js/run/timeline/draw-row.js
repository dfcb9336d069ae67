// Draws one row: the server's HTML, plus what depends on the user and on the replay's moment.

import {
  create,
  findAll,
  findRequired,
  focusedIn,
  setAttribute,
  setChildren,
  setText,
} from "../../lib/dom.js";
import * as format from "../../lib/format.js";
import { markMatches } from "../../lib/mark-matches.js";
import { required } from "../../lib/required.js";
import { containsSelection } from "../../lib/selection.js";

const LOADING_ROW = '<div class="row loading"></div>';
const GONE_ROW = '<div class="row gone">Not loaded before the trace was deleted</div>';
const LOADING_BODY = '<p class="note">Loading…</p>';
const FAILED_BODY = '<p class="note">This could not be loaded. Trying again…</p>';
const GONE_BODY = '<p class="note">The trace was deleted, so this cannot be read.</p>';

/** @type {Record<string, string | undefined>} The states that their names do not explain. */
const STATE_WORDS = {
  waiting: "waiting for you",
  background: "still in the background",
  lost: "result lost at a compaction",
};

const MARKED = ".label, .what, .error, .content";

/** @type {WeakMap<HTMLElement, Record<"line" | "body" | "gap" | "loop", HTMLElement>>} */
const itemParts = new WeakMap();
// What each part last showed, so that an unchanged one keeps its nodes and the selection in them.
/** @type {WeakMap<HTMLElement, {html: string, find: string}>} */
const shown = new WeakMap();

/**
 * Widens the column of names, within a limit, for an agent whose tools have long ones.
 * @param {RunPage} page
 */
export function fitNameColumn({ model, parts }) {
  const longest = [...model.tools].reduce((most, name) => Math.max(most, name.length), 0);
  parts.items.style.setProperty("--longest-tool", String(longest));
}

/**
 * @param {RunPage} page
 * @param {Row} row
 * @param {HTMLElement} item
 */
export function drawRow(page, row, item) {
  if (!itemParts.has(item)) {
    itemParts.set(item, {
      line: create("div", "line"),
      body: create("div", "body"),
      gap: create("div", "gap"),
      loop: create("div"),
    });
    item.className = "item";
    item.role = "listitem";
    item.dataset.id = row.id;
  }
  const { model, view, time, htmlCache, search } = page;
  const parts = required(itemParts.get(item));
  const status = model.statusOf(row, time);
  const loop = page.layout.loopHeads.get(row);
  const opened = loop?.isFolded ? undefined : page.opened.get(row.id);
  const find = search.hits.has(row.number) ? view.q : "";

  setAttribute(item, "data-kind", row.kind);
  setAttribute(
    item,
    "data-name",
    row.kind === "message" || row.kind === "notification" ? row.name : null,
  );
  setAttribute(item, "data-status", model.stateOf(row, time));
  item.style.setProperty("--depth", String(row.depth));
  item.classList.toggle("selected", row.id === view.event);
  item.classList.toggle("undone", row.isUndone);
  item.classList.toggle("hit", find !== "");
  item.classList.toggle("open", opened !== undefined);
  item.classList.toggle("folded", page.folded.has(row.id));
  item.classList.toggle("in-loop", page.layout.foldsLoops && row.loop !== null);
  item.classList.toggle("before-result", status === "running" && row.status !== "running");

  setHtml(parts.line, htmlCache.row(row) ?? (page.missing ? GONE_ROW : LOADING_ROW), find);
  drawHead(page, row, parts.line);
  if (opened) {
    setHtml(
      parts.body,
      htmlCache.body(row, { ...opened, find }) ?? placeholderBody(page, row),
      find,
    );
    setAttribute(parts.body.querySelector('[data-action="raw"]'), "aria-pressed", opened.raw);
  }
  const hasGap = row.gapAbove > 0 && !page.hidesRows;
  if (hasGap) setText(parts.gap, `${format.duration(row.gapAbove)} with no activity`);
  if (loop) drawLoopHead(page, row, parts.loop, loop);
  const own = loop?.isFolded ? [] : [parts.line, opened && parts.body];
  setChildren(
    item,
    [hasGap && parts.gap, loop && parts.loop, ...own].filter((part) => part instanceof Element),
  );
}

/**
 * @param {RunPage} page
 * @param {Row} row
 * @param {HTMLElement} element
 * @param {Loop} loop
 */
function drawLoopHead(page, row, element, loop) {
  setHtml(element, loop.html, "");
  const head = findRequired(element, ".head");
  const isSelected = row.id === page.view.event;
  setAttribute(head, "aria-expanded", !loop.isFolded);
  setAttribute(head, "aria-current", (isSelected && loop.isFolded) || null);
  setAttribute(head, "tabindex", isSelected ? 0 : -1);
  drawTime(page, head, loop.rows[0]);
}

/**
 * @param {RunPage} page
 * @param {Element} head
 * @param {Row} row
 */
function drawTime({ model, view }, head, { start }) {
  const time = head.querySelector("time");
  setText(time, start === null ? "—" : model.timeLabel(start, view.elapsed));
  setAttribute(
    time,
    "title",
    start === null ? `Time ${format.NOT_RECORDED}` : format.dateAndTime(start),
  );
}

/**
 * @param {RunPage} page
 * @param {Row} row
 */
function placeholderBody({ missing, htmlCache }, row) {
  if (missing) return GONE_BODY;
  return htmlCache.bodyFailed(row.id) ? FAILED_BODY : LOADING_BODY;
}

/**
 * @param {HTMLElement} element
 * @param {string} html
 * @param {string} find
 */
function setHtml(element, html, find) {
  const before = shown.get(element);
  if (before?.html === html && before.find === find) return;
  if (before?.find === find && element.isConnected && containsSelection(element)) return;
  const focused = focusedIn(element)?.dataset.action;
  shown.set(element, { html, find });
  element.innerHTML = html;
  if (find) markMatches(element.querySelectorAll(MARKED), find);
  if (!focused) return;
  const again = findAll(element, `[data-action="${focused}"]`);
  const [control] = again.length ? again : findAll(element.parentElement ?? element, ".head");
  control?.focus({ preventScroll: true });
}

/**
 * @param {RunPage} page
 * @param {Row} row
 * @param {HTMLElement} line
 */
function drawHead(page, row, line) {
  const head = line.querySelector(".head");
  if (!head) return;
  const { model, view } = page;
  const isSelected = row.id === view.event;
  for (const control of findAll(line, "[data-action]")) {
    const folds = control.dataset.action === "fold";
    setAttribute(
      control,
      "aria-expanded",
      folds ? !page.folded.has(row.id) : page.opened.has(row.id),
    );
    setAttribute(control, "tabindex", isSelected ? 0 : -1);
  }
  setAttribute(head, "aria-current", isSelected || null);
  drawTime(page, head, row);
  const state = model.stateOf(row, page.time) ?? "";
  const { waitedMs } = row.call;
  const hasWaited = waitedMs && state !== "waiting";
  setText(head.querySelector(".state"), STATE_WORDS[state] ?? state);
  setText(
    head.querySelector(".waited"),
    hasWaited ? `waited ${format.duration(waitedMs)} for you` : "",
  );
  setText(head.querySelector(".took"), durationText(page, row, state));
  if (row.turnInfo && model.sessions.size > 1) {
    setText(head.querySelector(".session"), model.sessionLabel(row.turnInfo.session));
  }
  if (row.isTurn || row.children) setText(head.querySelector(".totals"), totalsText(page, row));
}

/**
 * @param {RunPage} page
 * @param {Row} row
 * @param {string} state
 */
function durationText({ model, time }, row, state) {
  if (row.start === null || !state) return "";
  const now = Math.max(model.end, model.about?.takenAt ?? Date.now());
  if (state === "waiting") return format.duration((time ?? now) - row.start);
  const ms = model.timeTaken(row, time, state === "running" ? now : model.end);
  return ms === null ? "" : `${state === "unfinished" ? "≥ " : ""}${format.duration(ms)}`;
}

/**
 * @param {RunPage} page
 * @param {Row} row
 */
function totalsText(page, row) {
  if (!row.isTurn && row.children?.[0].call.step) {
    const until = page.time ?? Infinity;
    return format.plural(row.children.filter((step) => step.when <= until).length, "step");
  }
  const { calls, errors, tokens } = page.totals.of(row);
  // Only the whole turn's cost is known, so a replay shows it once the turn is over.
  const cost = (page.time === null || (row.end ?? Infinity) <= page.time) && row.turnInfo?.cost;
  return format.join(
    tokens !== null && format.plural(tokens, "token"),
    cost ? format.cost(...cost) : null,
    format.plural(calls, "call"),
    errors > 0 && format.plural(errors, "error"),
  );
}
