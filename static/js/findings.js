// The findings at the top of the page, and the scores in the panels.

import { holdsSelection, setAttribute } from "./dom.js";
import { addressOf, DEFAULT_VIEW } from "./view.js";

const PARTS = { headline: "headline", list: "findingList", scores: "scores", work: "work" };

export class Findings {
  /** The HTML that each part shows. */
  #shown = {};
  #isFirst = true;

  constructor(page) {
    this.page = page;
    const { findings, findingList } = page.parts;
    // The timeline has a new height.
    findings.addEventListener("toggle", () => page.redrawSoon(), { capture: true });
    findingList.addEventListener("click", (event) => this.#followLink(event));
  }

  /** The rows at which findings begin, in the order of the timeline. */
  get rows() {
    const { diagnosis, byId } = this.page.model;
    const rows = (diagnosis?.findings ?? []).map(({ first }) => byId.get(first));
    return [...new Set(rows)].filter(Boolean).sort((a, b) => a.order - b.order);
  }

  draw() {
    const { parts, model, view, isUntouched } = this.page;
    const { diagnosis } = model;
    if (!diagnosis) return;
    for (const [name, part] of Object.entries(PARTS)) {
      const html = diagnosis.html[name];
      if (html === this.#shown[name] || holdsSelection(parts[part])) continue;
      this.#shown[name] = html;
      refill(parts[part], html);
    }
    setAttribute(parts.findings, "aria-busy", null);
    parts.findings.classList.toggle("none", diagnosis.findings.length === 0);
    // Opening the list moves the timeline, so once the reader is at work it is left to them.
    const isSerious = ["critical", "warning"].includes(diagnosis.level);
    if (this.#isFirst && isSerious && isUntouched && !view.event) parts.findings.open = true;
    this.#isFirst = false;
    this.markSelected();
  }

  markSelected() {
    const { parts, view } = this.page;
    for (const item of parts.findingList.children) {
      item.classList.toggle("current", item.dataset.first === view.event);
    }
  }

  /** Says what was found at the selected row. */
  showSelected() {
    const { findings, findingList } = this.page.parts;
    const current = findingList.querySelector(".current");
    if (!current) return;
    findings.open = true;
    current.scrollIntoView({ block: "nearest" });
  }

  #followLink(event) {
    const link = event.target.closest("[data-event]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const { navigation, model } = this.page;
    navigation.goTo(model.byId.get(link.dataset.event), { open: true });
  }
}

/** Replaces the content, keeping what the reader has opened, and their focus. */
function refill(element, html) {
  const opened = [...element.querySelectorAll("[open] > summary")].map((it) => it.dataset.key);
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.innerHTML = html;
  for (const link of element.querySelectorAll("[data-event]")) {
    link.href = addressOf({ ...DEFAULT_VIEW, event: link.dataset.event });
  }
  for (const control of element.querySelectorAll("[data-key]")) {
    if (opened.includes(control.dataset.key)) control.parentElement.open = true;
    if (control.dataset.key === focused) control.focus({ preventScroll: true });
  }
}
