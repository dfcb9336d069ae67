// Shows a report, such as the run's changes, in the timeline's place.
//
// The server renders it in parts (traceviz/render/reports.py). In its HTML, `data-event` leads to
// an event and `data-report-part` to another part, by a click or by a menu's value; an element
// with `data-lazy-part` gets that part as its content once it comes near the screen, and
// until then has room for its `data-lines`. `data-jump` opens the `<details>` of that id.

import { closest, findAll, focusWithoutRing, setAttribute, targetOf } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { containsSelection } from "../lib/selection.js";
import { addressOf, DEFAULT_VIEW } from "./view.js";

const REPORTS = ["changes", "context"];
// A growing run's report is made again no sooner than this, or than ten times what it took.
const REFRESH_MS = 3000;
const REST_RATIO = 10;

export class Reports {
  /** The report and part that were last asked for. */
  #key = "";
  #html = "";
  /** @type {About | null} The state of the run that it was made from. */
  #about = null;
  #isLoading = false;
  #nextAt = 0;
  /** @type {number | undefined} */
  #timer;
  /** @type {Map<string, number>} How far each part was scrolled, for Back to return to. */
  #scrolled = new Map();
  #nearScreen;
  /** @type {HTMLElement | null} Where a jump led. It stays in view as parts around it fill. */
  #jumpedTo = null;
  /** The changed file to go to, once the report is there. */
  #wantedFile = "";

  /** @param {RunPage} page */
  constructor(page) {
    this.page = page;
    const { report } = page.parts;
    this.#nearScreen = new IntersectionObserver((seen) => this.#fillLazyParts(seen), {
      root: report,
      rootMargin: "100% 0px",
    });
    report.addEventListener("click", (event) => this.#follow(event));
    report.addEventListener("change", ({ target }) => {
      if (target instanceof HTMLSelectElement && "reportPart" in target.dataset) {
        page.change({ part: target.value });
      }
    });
    for (const type of ["wheel", "pointerdown", "keydown"]) {
      report.addEventListener(type, () => this.#jumpTo(null), { passive: true });
    }
    report.addEventListener("scroll", () => {
      if (this.isShown) this.#scrolled.set(this.#key, report.scrollTop);
    });
  }

  get isShown() {
    return REPORTS.includes(this.page.view.tab);
  }

  close() {
    clearTimeout(this.#timer);
    this.#nearScreen.disconnect();
  }

  /**
   * Shows the run's changes, at this file.
   * @param {string} path
   */
  showFile(path) {
    this.page.tabs.show("changes");
    this.#wantedFile = path;
    this.draw();
  }

  draw() {
    const { view, parts, model, root } = this.page;
    const appears = parts.report.hidden && this.isShown;
    parts.report.hidden = !this.isShown;
    root.classList.toggle("shows-report", this.isShown);
    if (view.tab !== "changes") this.#wantedFile = "";
    if (!this.isShown) return;
    if (appears) focusWithoutRing(parts.report);
    setAttribute(parts.report, "aria-label", view.tab);
    const key = `${view.tab}/${view.part}`;
    if (key === this.#key && appears) parts.report.scrollTop = this.#scrolled.get(key) ?? 0;
    if (key === this.#key && !this.#isLoading && this.#wantedFile) this.#revealWantedFile();
    if (key === this.#key && (this.#isLoading || model.about === this.#about)) return;
    if (key !== this.#key && !this.#key.startsWith(`${view.tab}/`)) this.#showNote("Loading…");
    const wait = key === this.#key ? this.#nextAt - performance.now() : 0;
    clearTimeout(this.#timer);
    if (wait > 0) this.#timer = setTimeout(() => this.draw(), wait);
    else if (model.about?.loaded) this.#load(key);
  }

  /** @param {string} key */
  async #load(key) {
    const { view, source, parts, model } = this.page;
    const [isRefresh, started] = [key === this.#key, performance.now()];
    const place = this.#scrolled.get(key) ?? 0;
    [this.#key, this.#about, this.#isLoading] = [key, model.about, true];
    setAttribute(parts.report, "aria-busy", !isRefresh);
    try {
      const html = await source.report(view.tab, view.part);
      if (key !== this.#key) return;
      if (isRefresh && containsSelection(parts.report)) this.#about = null;
      else if (html !== this.#html) this.#show(html, isRefresh);
      if (!isRefresh) parts.report.scrollTop = place;
    } catch (error) {
      if (key !== this.#key) return;
      if (!isRefresh) this.#showNote(`This cannot be shown: ${format.errorMessage(error)}`);
    }
    this.#isLoading = false;
    this.#nextAt = started + Math.max(REFRESH_MS, REST_RATIO * (performance.now() - started));
    setAttribute(parts.report, "aria-busy", false);
    this.draw();
  }

  /**
   * Replaces the content. A refresh keeps what was filled in and what the user opened or closed.
   * @param {string} html
   * @param {boolean} isRefresh
   */
  #show(html, isRefresh) {
    const { report } = this.page.parts;
    const template = document.createElement("template");
    template.innerHTML = this.#html = html;
    const before = new Map(findAll(report, "[id]").map((each) => [each.id, each]));
    const filled = new Map(findAll(report, ".filled").map((each) => [each.dataset.lazyPart, each]));
    const focused = report.contains(document.activeElement) ? document.activeElement?.id : null;
    report.replaceChildren(template.content);
    for (const details of isRefresh ? report.querySelectorAll("details") : []) {
      details.open = before.get(details.id)?.hasAttribute("open") ?? details.open;
    }
    for (const link of findAll(report, "a[data-event]")) {
      setAttribute(link, "href", addressOf({ ...DEFAULT_VIEW, event: link.dataset.event ?? "" }));
    }
    this.#nearScreen.disconnect();
    for (const lazy of findAll(report, "[data-lazy-part]")) {
      lazy.style.setProperty("--lines", lazy.dataset.lines ?? "0");
      const old = filled.get(lazy.dataset.lazyPart);
      if (old) lazy.replaceChildren(...old.childNodes);
      lazy.classList.toggle("filled", old !== undefined);
      this.#nearScreen.observe(lazy);
    }
    if (typeof focused !== "string") return;
    (document.getElementById(focused) ?? report).focus({ preventScroll: true });
  }

  /** The report may name it from another folder than the call did. */
  #revealWantedFile() {
    const wanted = this.#wantedFile.replaceAll("\\", "/");
    this.#wantedFile = "";
    const files = findAll(this.page.parts.report, "[data-path]");
    const file =
      files.find(({ dataset }) => dataset.path === wanted) ??
      files.find(
        ({ dataset: { path } }) => wanted.endsWith(`/${path}`) || path?.endsWith(`/${wanted}`),
      );
    if (file) reveal(file);
    else this.page.toast("That file has no net change");
  }

  /** @param {string} text */
  #showNote(text) {
    const note = document.createElement("p");
    Object.assign(note, { className: "blank", textContent: text });
    this.page.parts.report.replaceChildren(note);
    [this.#html, this.#key] = ["", this.#isLoading ? this.#key : ""];
  }

  /** @param {IntersectionObserverEntry[]} seen */
  #fillLazyParts(seen) {
    const { source, view } = this.page;
    for (const { target, isIntersecting } of seen) {
      if (!isIntersecting || !(target instanceof HTMLElement)) continue;
      this.#nearScreen.unobserve(target);
      this.page.attempt(async () => {
        target.innerHTML = await source.report(view.tab, target.dataset.lazyPart ?? "");
        target.classList.add("filled");
        this.#jumpedTo?.scrollIntoView();
      });
    }
  }

  /** @param {string | null} id */
  #jumpTo(id) {
    this.#jumpedTo = document.getElementById(id ?? "");
    reveal(this.#jumpedTo);
  }

  /** @param {MouseEvent} event */
  #follow(event) {
    this.#jumpTo(closest(targetOf(event), "[data-jump]")?.dataset.jump ?? null);
    const link = closest(targetOf(event), "[data-event], [data-report-part]:not(select)");
    if (!link || (link.matches("a") && (event.ctrlKey || event.metaKey || event.shiftKey))) return;
    event.preventDefault();
    const { event: id, reportPart } = link.dataset;
    if (id === undefined) this.page.change({ part: reportPart ?? "" });
    else this.page.navigation.openById(id);
  }
}

/** @param {HTMLElement | null} section */
function reveal(section) {
  if (!(section instanceof HTMLDetailsElement)) return;
  section.open = true;
  section.scrollIntoView();
  section.querySelector("summary")?.focus({ preventScroll: true });
}
