// The actions of the controls inside a row: open, fold, copy, save and so on.

import { copyText } from "../../lib/clipboard.js";
import { closest, saveFile, targetOf } from "../../lib/dom.js";
import { required } from "../../lib/required.js";
import { containsSelection } from "../../lib/selection.js";
import { addressOf, DEFAULT_VIEW } from "../view.js";

/** @type {Record<string, (page: RunPage, row: Row, section: string) => void | Promise<void>>} */
const ACTIONS = {
  open: (page, row) => page.folding.setOpen(row, page.folding.opened.has(row.id) ? null : {}),
  fold: (page, row) => page.folding.setFolded([row], !page.folding.folded.has(row.id)),

  loop(page, { loop }) {
    if (loop) page.folding.setLoopFolded(loop, !loop.isFolded);
  },

  work(page, { work }) {
    if (work) page.folding.setWorkOpen(work, !work.isOpen);
  },

  whole(page, row) {
    releaseSelection();
    page.folding.setOpen(row, { ...page.folding.opened.get(row.id), whole: true });
  },

  raw(page, row) {
    releaseSelection();
    const isRaw = page.folding.opened.get(row.id)?.raw;
    page.folding.setOpen(row, isRaw && row.isTurn ? null : { raw: !isRaw });
  },

  async copy(page, row, section) {
    await copyText(await page.source.text(row.number, section));
    page.toast("Copied");
  },

  async link(page, row) {
    const { tab, q } = page.view;
    const view = { ...DEFAULT_VIEW, tab, q, event: row.id, runtime: row.isIncidental };
    await copyText(new URL(addressOf(view), location.href).href);
    page.toast("Link copied");
  },

  async save(page, row, section) {
    const text = await page.source.text(row.number, section);
    saveFile(`event-${row.id}-${section}.txt`, new Blob([text]));
  },
};

/** Clears the selection, because a body is not redrawn while text in it is selected. */
function releaseSelection() {
  getSelection()?.removeAllRanges();
}

/**
 * @param {RunPage} page
 * @param {Row} row
 * @param {string} action
 * @param {string} [section]
 */
export function runRowAction(page, row, action, section = "") {
  page.attempt(() => ACTIONS[action](page, row, section));
}

/**
 * Follows a link to an event or to a turn's changes, and says whether the click was on one.
 * @param {RunPage} page
 * @param {MouseEvent} event
 */
export function followLink(page, event) {
  const link = closest(targetOf(event), "a[data-event], a[data-changes]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return false;
  event.preventDefault();
  const { event: id, changes: part } = link.dataset;
  if (part) page.change({ tab: "changes", part });
  else page.navigation.openById(id);
  return true;
}

/**
 * @param {RunPage} page
 * @param {HTMLElement} list
 */
export function handleRowClicks(page, list) {
  list.addEventListener("click", (event) => {
    if (followLink(page, event)) return;
    const control = closest(targetOf(event), "[data-action]");
    // Dragging over a row's text selects it, and must not open the row.
    if (!control || (control.matches(".head") && containsSelection(control))) return;
    const row = page.model.byId.get(closest(control, ".item")?.dataset.id ?? "");
    if (!row) return;
    page.change({ event: row.id }, { push: false, anchor: row.id });
    runRowAction(
      page,
      row,
      required(control.dataset.action),
      closest(control, "[data-section]")?.dataset.section,
    );
  });
}
