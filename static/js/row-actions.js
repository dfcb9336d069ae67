// What the controls inside a row do.

import { holdsSelection, saveFile } from "./dom.js";
import { addressOf, DEFAULT_VIEW } from "./view.js";

const ACTIONS = {
  open: (page, row) => page.setOpen(row, page.opened.has(row.id) ? null : {}),
  fold: (page, row) => page.setFolded([row], !page.folded.has(row.id)),
  loop: (page, row) => page.setLoopFolded(row.loop, !row.loop.isFolded),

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
  getSelection().removeAllRanges();
}

export async function act(page, row, action, section) {
  try {
    await ACTIONS[action](page, row, section);
  } catch (error) {
    page.toast(`That did not work: ${error.message}`);
  }
}

export function handleRowClicks(page, list) {
  list.addEventListener("click", ({ target }) => {
    const control = target.closest("[data-action]");
    // Dragging over a row's text selects it, and must not open the row.
    if (!control || (control.matches(".head") && holdsSelection(control))) return;
    const row = page.model.byId.get(control.closest(".item").dataset.id);
    page.change({ event: row.id }, { step: false, hold: row.id });
    act(page, row, control.dataset.action, control.closest("[data-section]")?.dataset.section);
  });
}

/** Browsers offer their clipboard only to loopback and HTTPS pages; others get the older way. */
async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const supply = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply, { once: true });
  if (!document.execCommand("copy")) throw new Error("the browser refused the clipboard");
}
