// Shows the diagnosis: the findings at the top of the page, and the scores in the panels.

import { childrenOf, findAll, focusedIn, setAttribute, targetOf } from "../../lib/dom.js";
import { required } from "../../lib/required.js";
import { containsSelection } from "../../lib/selection.js";
import { placeOf } from "../timeline/placed-findings.js";
import { followLink } from "../timeline/row-actions.js";
import { addressOf, DEFAULT_VIEW } from "../view.js";

// Each piece of a diagnosis's HTML, and the part that shows it.
const PARTS = /** @type {const} */ ([
  ["headline", "headline"],
  ["list", "findingList"],
  ["scores", "scores"],
  ["work", "work"],
]);

export class Findings {
  /** @type {Partial<Diagnosis["html"]>} The HTML that each part shows. */
  #shown = {};
  #isFirst = true;

  /** @param {RunPage} page */
  constructor(page) {
    this.page = page;
    const { findings, findingList } = page.parts;
    // The timeline has a new height.
    findings.addEventListener("toggle", () => page.redrawSoon(), { capture: true });
    findings.addEventListener("click", (event) => {
      const summary = targetOf(event).closest("summary");
      if (!summary) return;
      findingList.style.height = "";
      unpackEvidence(summary);
    });
    findingList.addEventListener("click", (event) => followLink(page, event));
    // An empty list that was left open would push the timeline down once it had a finding.
    page.parts.headline.addEventListener("click", (event) => {
      if (!findings.open && findings.matches(".none, [aria-busy]")) event.preventDefault();
    });
  }

  /** The rows at which findings begin, or are shown in a conversation, in the order of the timeline. */
  get rows() {
    const { model, layout } = this.page;
    const rows = model.findingSpans.map((it) => (layout.isConversation ? placeOf(it) : it.first));
    return [...new Set(rows)].sort((a, b) => a.order - b.order);
  }

  draw() {
    const { parts, model, view, isUntouched } = this.page;
    const { diagnosis } = model;
    if (!diagnosis) return;
    for (const [name, part] of PARTS) {
      const html = diagnosis.html[name];
      if (html === this.#shown[name] || containsSelection(parts[part])) continue;
      this.#shown[name] = html;
      if (name === "list" && parts.findings.open) this.#holdHeight();
      replaceContent(parts[part], html);
    }
    setAttribute(parts.findings, "aria-busy", null);
    parts.findings.classList.toggle("none", diagnosis.findings.length === 0);
    // Opening the list moves the timeline, so once the user is at work it is left to them.
    const isSerious = diagnosis.level === "critical" || diagnosis.level === "warning";
    // A conversation shows each finding in its place, and needs the room.
    const isWanted = isSerious && !view.event && this.page.tabs.current === "log";
    if (this.#isFirst && isUntouched && isWanted) parts.findings.open = true;
    this.#isFirst = false;
    this.markSelected();
  }

  markSelected() {
    const { parts, view } = this.page;
    for (const item of childrenOf(parts.findingList)) {
      item.classList.toggle("current", item.dataset.first === view.event);
    }
  }

  /** Opens the list at the finding that begins at the selected row, if there is one. */
  showSelected() {
    const { findings, findingList } = this.page.parts;
    const current = findingList.querySelector(".current");
    if (!current || (this.page.layout.isConversation && !findings.open)) return;
    findings.open = true;
    current.scrollIntoView({ block: "nearest" });
  }

  /** Keeps the open list as tall as it is, so that a new finding moves nothing below it. */
  #holdHeight() {
    const { findingList } = this.page.parts;
    if (findingList.firstElementChild) findingList.style.height = `${findingList.offsetHeight}px`;
  }
}

/**
 * Replaces the content, keeping what the user has opened, and their focus.
 * @param {HTMLElement} element
 * @param {string} html
 */
function replaceContent(element, html) {
  const opened = findAll(element, "[open] > summary").map((it) => it.dataset.key);
  const focused = focusedIn(element)?.dataset.key;
  element.innerHTML = html;
  for (const link of findAll(element, "[data-event]")) {
    setAttribute(link, "href", addressOf({ ...DEFAULT_VIEW, event: required(link.dataset.event) }));
  }
  for (const control of findAll(element, "[data-key]")) {
    if (opened.includes(control.dataset.key)) {
      unpackEvidence(control);
      setAttribute(control.parentElement, "open", "");
    }
    if (control.dataset.key === focused) control.focus({ preventScroll: true });
  }
}

/** @param {Element} summary */
function unpackEvidence({ nextElementSibling: next }) {
  if (next instanceof HTMLTemplateElement) next.replaceWith(next.content);
}
