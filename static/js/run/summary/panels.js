// The side panel: findings, changes and cost, and then tools and the slowest calls.

import { setAttribute, setText } from "../../lib/dom.js";
import * as format from "../../lib/format.js";
import { Memo } from "../../lib/memo.js";
import { required } from "../../lib/required.js";
import { toolLabel } from "../../lib/tool-name.js";
import { callStats, sumOfLines } from "../data/call-stats.js";
import { scopeFilter } from "../data/filters.js";
import { placeOf } from "../timeline/placed-findings.js";
import { drawCharts, drawHealth } from "./charts.js";
import { cost, costDetail } from "./header.js";
import { drawEntry, PanelList } from "./panel-list.js";

const COSTLIEST = 3;
const LINES_HINT = "Lines are summed over the edits. Changes has the net diff.";

export class Panels {
  /** @type {import("../data/call-stats.js").TimedCall[]} */
  #slowest = [];
  /** @type {{row: Row, of: TurnCost}[]} */
  #costliest = [];
  /** @type {Memo<ReturnType<typeof callStats>>} */
  #callStats = new Memo();
  /** @type {Memo<void>} */
  #diagnosis = new Memo();
  #lists;

  /**
   * @param {RunPage} page
   * @param {AbortSignal} signal
   */
  constructor(page, signal) {
    this.page = page;
    const { parts } = page;
    this.#lists = {
      findings: new PanelList(parts.panelFindings, 3),
      files: new PanelList(parts.files, 6),
      costliest: new PanelList(parts.costliest, COSTLIEST),
      tools: new PanelList(parts.tools, 8),
      slowest: new PanelList(parts.slowest, 8),
    };
    parts.toContext.addEventListener("click", () => this.#showTab("context"));
    this.setShown(matchMedia("(min-width: 1100px)").matches);
    matchMedia("(max-width: 720px)").addEventListener("change", () => this.#makeWay(), { signal });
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
    const { model, time } = page;
    const { from, to, session } = page.view;
    const { scale } = page.strip;
    const { tools, slowest } = this.#callStats.get([scale, time, from, to, session], () => {
      const stats = callStats(page);
      this.#drawFiles(stats.files);
      this.#drawCost();
      drawCharts(page);
      return stats;
    });
    this.#diagnosis.get([model.diagnosis, scale, time], () => {
      this.#drawFindings();
      drawHealth(page);
      page.parts.filesNote.hidden = !model.diagnosis?.ranPrograms;
    });
    this.#drawTools(tools);
    this.#slowest = slowest;
    this.drawEventLists();
  }

  /** Lists the costliest turns and slowest calls, whose labels come with their rows' HTML. */
  drawEventLists() {
    const { htmlCache } = this.page;
    this.#lists.costliest.draw(this.#costliest, "", ({ row, of }) => {
      return {
        label: format.join(`Turn ${row.turnInfo?.number}`, htmlCache.textOf(row.prompt)),
        figure: format.cost(...of),
        share: of[0] / (this.#costliest[0].of[0] || 1),
        onClick: () => this.#showEvent(row.id),
      };
    });
    this.#lists.slowest.draw(this.#slowest, "No timed calls", ({ row, ms, status }) => ({
      label: htmlCache.textOf(row) || toolLabel(row.name),
      figure: format.join(status !== "completed" && status, format.duration(ms)),
      share: ms / (this.#slowest[0].ms || 1),
      onClick: () => this.#showEvent(row.id),
    }));
  }

  #drawFindings() {
    const { diagnosis, findingSpans } = this.page.model;
    const none = diagnosis?.heading ?? "Not worked out yet";
    /** @param {RunModel["findingSpans"][number]} span */
    const describe = (span) => {
      const [{ finding }, row] = [span, placeOf(span)];
      const turn = (row.isTurn ? row : row.turn)?.turnInfo;
      return {
        label: finding.name,
        hint: finding.summary,
        severity: finding.severity,
        figure: format.join(finding.severity, turn ? `turn ${turn.number}` : null),
        note: finding.summary,
        onClick: () => this.#showEvent(row.id),
      };
    };
    const beyond = { count: diagnosis?.leftOut ?? 0, where: "traceviz diagnose lists them all." };
    this.#lists.findings.draw(findingSpans, none, describe, beyond);
  }

  /** @param {import("../data/call-stats.js").ChangedFile[]} files */
  #drawFiles(files) {
    const { parts, model } = this.page;
    parts.filesInAll.hidden = files.length === 0;
    drawEntry(parts.filesInAll, {
      label: `${format.plural(files.length, "file")}, over all edits`,
      hint: LINES_HINT,
      lines: sumOfLines(files.map((file) => file.lines)),
      onClick: () => this.#showTab("changes"),
    });
    this.#lists.files.draw(files, "No files changed", ({ path, changes, byCommands, lines }) => ({
      label: path,
      hint: `${path}\n${format.plural(changes, "change")}. ${LINES_HINT}`,
      lines,
      figure: format.plural(changes, "change"),
      note: format.join(
        model.firstPaths.has(path) && `moved from ${model.firstPaths.get(path)}`,
        byCommands > 0 && `${byCommands < changes ? `${byCommands} ` : ""}by shell command`,
      ),
      onClick: () => {
        this.#makeWay();
        this.page.reports.showFile(path);
      },
    }));
  }

  /** Gives the whole run's cost, and the costliest turns of the chosen range and session. */
  #drawCost() {
    const { model, view, time, parts } = this.page;
    const { stats } = required(model.about);
    const [total, detail] = parts.cost.children;
    const amount = cost(stats);
    setText(total, amount ?? "");
    setText(detail, amount ? format.join(stats.costIsEstimate && "estimated") : "Not recorded");
    setAttribute(parts.cost, "title", costDetail(stats) || null);
    const inScope = scopeFilter(model, view, time);
    const turns = model.topRows
      .flatMap((row) => {
        const isOver = row.runsUntil <= (time ?? Infinity);
        return row.turnInfo?.cost && isOver && inScope(row) ? { row, of: row.turnInfo.cost } : [];
      })
      .sort((a, b) => b.of[0] - a.of[0]);
    this.#costliest = turns.length > 1 ? turns.slice(0, COSTLIEST) : [];
  }

  /** @param {ReturnType<typeof callStats>["tools"]} tools */
  #drawTools(tools) {
    const { page } = this;
    const longest = tools[0]?.ms || 1;
    this.#lists.tools.draw(tools, "No tool calls", (tool) => ({
      label: toolLabel(tool.name),
      errors: tool.errors,
      figure: format.join(
        format.plural(tool.calls, "call"),
        tool.ms !== null && format.duration(tool.ms),
      ),
      share: (tool.ms ?? 0) / longest,
      pressed: page.view.tool === tool.name,
      onClick: () => {
        const timeline = page.reports.isShown ? page.tabs.toTimeline : {};
        page.change({ tool: page.view.tool === tool.name ? "" : tool.name, ...timeline });
      },
    }));
  }

  /** @param {string} id */
  #showEvent(id) {
    this.#makeWay();
    this.page.navigation.openById(id);
  }

  /** @param {string} tab */
  #showTab(tab) {
    this.#makeWay();
    this.page.tabs.show(tab);
  }

  /** Hides the panel if it covers the timeline, as on a narrow screen. */
  #makeWay() {
    if (getComputedStyle(this.page.parts.panels).position === "absolute") this.setShown(false);
  }
}
