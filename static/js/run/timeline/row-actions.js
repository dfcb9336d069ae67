// What the controls inside a row do.

import { closest, saveFile, targetOf } from "../../lib/dom.js";
import { present } from "../../lib/required.js";
import { holdsSelection } from "../../lib/selection.js";
import { addressOf, DEFAULT_VIEW } from "../view.js";

/** @type {Record<string, (page: TracePage, row: Row, section: string) => void | Promise<void>>} */
const ACTIONS = {
  open: (page, row) => page.setOpen(row, page.opened.has(row.id) ? null : {}),
  fold: (page, row) => page.setFolded([row], !page.folded.has(row.id)),

  loop(page, { loop }) {
    if (loop) page.setLoopFolded(loop, !loop.isFolded);
  },

  whole(page, row) {
    releaseSelection();
    page.setOpen(row, { ...page.opened.get(row.id), whole: true });
  },

  raw(page, row) {
    releaseSelection();
    const isRaw = page.opened.get(row.id)?.raw;
    page.setOpen(row, isRaw && row.isTurn ? null : { raw: !isRaw });
  },

  async copy(page, row, section) {
    await copy(await page.source.text(row.number, section));
    page.toast("Copied");
  },

  async link(page, row) {
    const view = { ...DEFAULT_VIEW, event: row.id, runtime: row.kind === "runtime" };
    await copy(new URL(addressOf(view), location.href).href);
    page.toast("Link copied");
  },

  async save(page, row, section) {
    const text = await page.source.text(row.number, section);
    saveFile(`event-${row.id}-${section}.txt`, new Blob([text]));
  },
};

/** A body is not redrawn while text in it is selected. */
function releaseSelection() {
  getSelection()?.removeAllRanges();
}

/**
 * @param {TracePage} page
 * @param {Row} row
 * @param {string} action
 * @param {string} [section]
 */
export function act(page, row, action, section = "") {
  page.attempt(() => ACTIONS[action](page, row, section));
}

/**
 * @param {TracePage} page
 * @param {HTMLElement} list
 */
export function handleRowClicks(page, list) {
  list.addEventListener("click", (event) => {
    const control = closest(targetOf(event), "[data-action]");
    // Dragging over a row's text selects it, and must not open the row.
    if (!control || (control.matches(".head") && holdsSelection(control))) return;
    const row = page.model.byId.get(closest(control, ".item")?.dataset.id ?? "");
    if (!row) return;
    page.change({ event: row.id }, { step: false, hold: row.id });
    act(
      page,
      row,
      present(control.dataset.action),
      closest(control, "[data-section]")?.dataset.section,
    );
  });
}

/**
 * Browsers offer their clipboard only to loopback and HTTPS pages; others get the older way.
 * @param {string} text
 */
async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  if (!isCopied) throw new Error("the browser refused the clipboard");
}
