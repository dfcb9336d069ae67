// The side panels: tools, slowest calls and changed files, within the chosen range and session.

import { childrenOf, create, setAttribute, setChildren } from "../../lib/dom.js";
import * as format from "../../lib/format.js";
import { Memo } from "../../lib/memo.js";
import { required } from "../../lib/required.js";
import { callStats } from "../data/call-stats.js";
import { NO_FILTERS } from "../view.js";
import { drawCharts, drawHealth } from "./charts.js";

const LISTED = 8;
const MAX_LISTED = 200;
// Each of a file's changes is opened, up to this many; the rest open with a click.
const MAX_DIFFS_OPENED = 20;

/**
 * @typedef {object} PanelEntry
 * @property {string} label
 * @property {string} [figure]
 * @property {string} [note] A line under the label.
 * @property {number} [errors]
 * @property {number} [share] The length of its bar, from 0 to 1.
 * @property {boolean} [pressed]
 * @property {(() => void) | null} [onClick]
 */

export class Panels {
  /** @type {Set<string>} */
  #expanded = new Set();
  /** @type {import("../data/call-stats.js").TimedCall[]} */
  #slowest = [];
  /** @type {Memo<ReturnType<typeof callStats>>} */
  #callStats = new Memo();
  /** @type {Memo<void>} */
  #health = new Memo();

  /** @param {RunPage} page */
  constructor(page) {
    this.page = page;
    this.setShown(matchMedia("(min-width: 1100px)").matches);
  }

  get shown() {
    return !this.page.parts.panels.hidden;
  }

  /** @param {boolean} shown */
  setShown(shown) {
    this.page.parts.panels.hidden = !shown;
    setAttribute(this.page.parts.panelsButton, "aria-pressed", shown);
  }

  draw() {
    if (!this.shown) return;
    const { page } = this;
    const { from, to, session } = page.view;
    const inputs = [page.model.about, page.time, from, to, session];
    const { tools, files, slowest } = this.#callStats.get(inputs, () => {
      drawCharts(page);
      return callStats(page);
    });
    this.#health.get([page.model.diagnosis, page.model.about, page.time], () => drawHealth(page));
    const longest = Math.max(1, ...tools.map((tool) => tool.ms ?? 0));
    this.#list("tools", tools, "No tool calls", (tool) => ({
      label: tool.name,
      errors: tool.errors,
      figure: format.join(
        format.plural(tool.calls, "call"),
        tool.ms !== null && format.duration(tool.ms),
      ),
      share: (tool.ms ?? 0) / longest,
      pressed: page.view.tool === tool.name,
      onClick: () => page.change({ tool: page.view.tool === tool.name ? "" : tool.name }),
    }));
    this.#list("files", files, "No files changed", ([path, { changes, byCommands }]) => ({
      label: path,
      figure: format.plural(changes, "change"),
      note: format.join(
        page.model.firstPaths.has(path) && `moved from ${page.model.firstPaths.get(path)}`,
        byCommands > 0 && `${byCommands < changes ? `${byCommands} ` : ""}by shell command`,
      ),
      pressed: page.view.file === path,
      onClick: () => this.#showChanges(path),
    }));
    page.parts.filesNote.hidden = !page.model.diagnosis?.ranPrograms;
    this.#slowest = slowest;
    this.drawSlowest();
  }

  /** Lists the slowest calls. Their labels come from their rows' HTML, which may arrive later. */
  drawSlowest() {
    const { page } = this;
    this.#list("slowest", this.#slowest, "No timed calls", ({ row, ms, status }) => {
      const template = document.createElement("template");
      template.innerHTML = page.htmlCache.row(row) ?? "";
      return {
        label: template.content.querySelector(".what")?.textContent || row.name,
        figure: format.join(status !== "completed" && status, format.duration(ms)),
        share: ms / (this.#slowest[0].ms || 1),
        onClick: () => this.#makeWayFor(() => page.navigation.openById(row.id)),
      };
    });
  }

  /** @param {string} path */
  #showChanges(path) {
    const { page } = this;
    if (page.view.file === path) return page.change({ file: "" });
    const { from, to, session } = page.view;
    this.#makeWayFor(() => {
      page.change({ ...NO_FILTERS, from, to, session, file: path });
      const changes = page.layout.matching;
      for (const row of changes.slice(0, MAX_DIFFS_OPENED)) page.setOpen(row, {});
      page.navigation.goTo(changes[0], { push: false });
    });
  }

  /**
   * Calls `go`, first hiding the panels if they cover the timeline, as on a narrow screen.
   * @param {() => void} go
   */
  #makeWayFor(go) {
    if (getComputedStyle(this.page.parts.panels).position === "absolute") this.setShown(false);
    go();
  }

  /**
   * @template T
   * @param {"tools" | "files" | "slowest"} name
   * @param {T[]} items
   * @param {string} none
   * @param {(item: T) => PanelEntry} describe
   */
  #list(name, items, none, describe) {
    const count = this.#expanded.has(name) ? MAX_LISTED : LISTED;
    const entries = items.slice(0, count).map(describe);
    if (items.length > count) {
      const expand = () => {
        this.#expanded.add(name);
        this.draw();
      };
      entries.push({
        label: `${format.number(items.length - count)} more`,
        onClick: count === LISTED ? expand : null,
      });
    }
    const list = this.page.parts[name];
    const wanted = entries.length ? entries : [{ label: none }];
    setChildren(
      list,
      wanted.map((entry, index) => entryElement(entry, childrenOf(list)[index])),
    );
  }
}

/**
 * Draws an entry. It reuses `item`, so that focus and a click in progress survive a redraw.
 * @param {PanelEntry} entry
 * @param {HTMLElement} [item]
 */
function entryElement(entry, item = create("li", "", create("button"))) {
  const button = required(item.querySelector("button"));
  button.onclick = entry.onClick || null;
  button.disabled = !entry.onClick;
  button.style.setProperty("--share", String(entry.share ?? 0));
  setAttribute(button, "aria-pressed", entry.pressed ?? null);
  const errors = entry.errors ? format.plural(entry.errors, "error") : "";
  if (button.textContent !== entry.label + errors + (entry.figure ?? "") + (entry.note ?? "")) {
    button.title = entry.label;
    const label = create("span", "label", create("bdi", "", entry.label));
    button.replaceChildren(
      label,
      create("span", "bad", errors),
      create("span", "figure", entry.figure ?? ""),
      ...(entry.note ? [create("small", "", entry.note)] : []),
    );
  }
  return item;
}
