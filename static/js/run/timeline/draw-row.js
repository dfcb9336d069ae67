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
import { costOf, drawWork } from "../conversation/draw-work.js";
import { addressOf, DEFAULT_VIEW } from "../view.js";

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

/** @typedef {"gap" | "work" | "loop" | "line" | "body" | "findings"} ItemPart */
/** @type {WeakMap<HTMLElement, Record<ItemPart, HTMLElement>>} */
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
      work: create("div"),
      loop: create("div", "loop-head"),
      findings: create("div"),
    });
    item.className = "item";
    item.role = "listitem";
    item.dataset.id = row.id;
  }
  const { model, view, time, htmlCache, search, layout } = page;
  const parts = required(itemParts.get(item));
  const status = model.statusOf(row, time);
  const [loop, work] = [layout.loopHeads.get(row), layout.workHeads.get(row)];
  const isFoldedAway = loop?.isFolded || layout.showsFoldedWork(row);
  const isSaid = layout.showsWhole(row) && !isFoldedAway;
  const chosenForm = isFoldedAway ? undefined : page.folding.opened.get(row.id);
  const opened = chosenForm ?? (isSaid ? { raw: false } : undefined);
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
  item.classList.toggle("folded", page.folding.folded.has(row.id));
  item.classList.toggle("in-loop", layout.foldsLoops && row.loop !== null && isInLog(layout, row));
  item.classList.toggle("said", isSaid);
  item.classList.toggle("detailed", chosenForm !== undefined);
  item.classList.toggle("in-open-work", layout.foldsWork && row.work?.isOpen === true);
  item.classList.toggle("before-result", status === "running" && row.status !== "running");

  if (!isFoldedAway) {
    setHtml(parts.line, htmlCache.row(row) ?? (page.missing ? GONE_ROW : LOADING_ROW), find);
    drawHead(page, row, parts.line);
  }
  if (opened) {
    setHtml(
      parts.body,
      htmlCache.body(row, { ...opened, find }) ?? placeholderBody(page, row),
      find,
    );
    setAttribute(parts.body.querySelector('[data-action="raw"]'), "aria-pressed", opened.raw);
  }
  const gap = gapText(page, row);
  setText(parts.gap, gap);
  if (work) drawWork(page, row, parts.work, work);
  if (loop) drawLoopHead(page, row, parts.loop, loop);
  const findings = layout.findingsUnder.get(row);
  if (findings) drawFindings(parts.findings, findings);
  const above = [gap && parts.gap, work && parts.work, loop && parts.loop];
  const own = isFoldedAway ? [] : [parts.line, opened && parts.body];
  setChildren(
    item,
    [...above, ...own, findings && parts.findings].filter((part) => part instanceof Element),
  );
}

/**
 * Whether the row is drawn as the log draws it, among all of its neighbours.
 * @param {Layout} layout
 * @param {Row} row
 */
function isInLog(layout, row) {
  return !layout.foldsWork || row.work?.isOpen === true;
}

/**
 * Returns what is said above a row: the date if the day has changed, and a long wait.
 * @param {RunPage} page
 * @param {Row} row
 */
function gapText({ model, layout, hidesRows, folding }, row) {
  const above = layout.rows[layout.positionFor(row) - 1];
  // The first row has a date if any other will.
  const others = above ? [above.when] : [model.start, model.end];
  const isNewDay = model.timed && others.some((when) => !format.isSameDay(when, row.when));
  const isInWork = isInLog(layout, row) && !layout.workHeads.has(row);
  const isInOutline = row.isTurn && folding.folded.has(row.id);
  const hasWaited = row.gapAbove > 0 && !hidesRows && !isInOutline && (isInWork || row.isTurn);
  return format.join(
    isNewDay && format.fullDay(row.when),
    hasWaited && `${format.duration(row.gapAbove)} with no activity`,
  );
}

/**
 * @param {HTMLElement} element
 * @param {Finding[]} findings
 */
function drawFindings(element, findings) {
  const wereOpen = [...element.querySelectorAll("details")].map((details) => details.open);
  setHtml(element, findings.map(({ html }) => html).join(""), "");
  element.querySelectorAll("details").forEach((details, index) => {
    details.open = wereOpen[index] ?? false;
  });
  for (const link of findAll(element, "[data-event]:not([href])")) {
    setAttribute(link, "href", addressOf({ ...DEFAULT_VIEW, event: required(link.dataset.event) }));
  }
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
  setText(time, start === null || !model.timed ? "—" : model.timeLabel(start, view.elapsed));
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
function placeholderBody({ missing, htmlCache, layout }, row) {
  if (missing) return GONE_BODY;
  if (htmlCache.bodyFailed(row.id)) return FAILED_BODY;
  return layout.showsWhole(row) ? LOADING_ROW : LOADING_BODY;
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
      folds ? !page.folding.folded.has(row.id) : page.folding.opened.has(row.id),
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
  // A turn's one line of work gives its figures.
  const isToldBelow =
    page.layout.foldsWork && row.workLines === 1 && !page.folding.folded.has(row.id);
  setText(head.querySelector(".took"), isToldBelow ? "" : durationText(page, row, state));
  if (row.turnInfo) {
    // Collapsed turns are an outline of the run.
    const asked = page.folding.folded.has(row.id) && page.htmlCache.textOf(row.prompt);
    const session = model.sessions.size > 1 && model.sessionLabel(row.turnInfo.session);
    setText(head.querySelector(".session"), format.join(session, asked));
  }
  if (row.isTurn || row.children) {
    setText(head.querySelector(".totals"), isToldBelow ? "" : totalsText(page, row));
  }
}

/**
 * @param {RunPage} page
 * @param {Row} row
 * @param {string} state
 */
function durationText({ model, time, now }, row, state) {
  if (row.start === null || !state || (row.activity === "refused" && state === "failed")) return "";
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
  const cost = costOf(page, row);
  if (row.isTurn && page.layout.foldsWork && !page.folding.folded.has(row.id)) return cost ?? "";
  return format.join(
    tokens !== null && format.plural(tokens, "token"),
    cost,
    format.plural(calls, "call"),
    errors > 0 && format.plural(errors, "error"),
  );
}
