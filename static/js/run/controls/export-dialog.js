// A served page's Export dialog: the options, the download, and a report of what was left out.

import { create, findRequired, partsOf, saveFile } from "../../lib/dom.js";
import * as format from "../../lib/format.js";
import { required } from "../../lib/required.js";

/**
 * The named fields of templates/export_dialog.html that are used one by one.
 * @typedef {HTMLFormControlsCollection
 *   & Record<"format" | "part", HTMLSelectElement>
 *   & Record<"events" | "turns" | "finding" | "content" | "noRedact", HTMLInputElement>
 *   & Record<"redactRandom", HTMLInputElement>
 *   & Record<"texts" | "patterns", HTMLTextAreaElement>
 *   & Record<"close" | "download" | "review" | "removeRandom", HTMLButtonElement>
 *   & Record<"choices", HTMLFieldSetElement>} Fields
 */

const SLICES = /** @type {const} */ (["events", "turns", "finding"]);

export class ExportDialog {
  /** @type {AbortController | null} Aborts the export that is under way. */
  #working = null;

  /**
   * @param {HTMLElement} root
   * @param {import("../data/server-source.js").ServerSource} source
   */
  constructor(root, source) {
    /** @type {ServedParts} */
    const parts = partsOf(root);
    const dialog = parts.exportDialog;
    const form = required(dialog.querySelector("form"));
    this.parts = parts;
    this.source = source;
    this.form = form;
    this.fields = /** @type {Fields} */ (form.elements);
    parts.exportButton.addEventListener("click", () => dialog.showModal());
    this.fields.close.addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => this.stop());
    form.addEventListener("change", () => this.#drawChoices());
    // A result is true only of the choices that it was made with.
    form.addEventListener("input", () => this.#showOutcome([]));
    this.fields.review.addEventListener("click", () => {
      if (!this.#working && form.reportValidity()) this.#export({ save: false });
    });
    this.fields.removeRandom.addEventListener("click", () => {
      this.fields.redactRandom.checked = true;
      form.requestSubmit();
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.#working) this.#export({ save: true });
    });
    this.#drawChoices();
  }

  stop() {
    this.#working?.abort();
  }

  /** Shows the fields that apply. The rest are disabled, so they are neither required nor sent. */
  #drawChoices() {
    const { part, content, texts, patterns, redactRandom, noRedact, review } = this.fields;
    /**
     * @param {HTMLInputElement | HTMLTextAreaElement} field
     * @param {boolean} applies
     */
    const offer = (field, applies) => {
      field.disabled = required(field.parentElement).hidden = !applies;
    };
    for (const name of SLICES) offer(this.fields[name], part.value === name);
    offer(content, this.fields.format.value === "otlp");
    for (const field of [texts, patterns, redactRandom]) offer(field, !noRedact.checked);
    review.hidden = noRedact.checked;
  }

  /** @returns {ExportOptions} */
  get #options() {
    const chosen = new FormData(this.form);
    /** @param {string} name */
    const text = (name) => chosen.get(name)?.toString();
    /** @param {string} name */
    const lines = (name) => (text(name) ?? "").split(/\r?\n/).filter((line) => line.trim());
    return {
      format: required(text("format")),
      zip: chosen.has("zip"),
      redact: !chosen.has("noRedact"),
      // A space that was pasted along with a secret must not keep it from being found.
      texts: lines("texts").map((line) => line.trim()),
      patterns: lines("patterns"),
      redactRandom: chosen.has("redactRandom"),
      keepImages: chosen.has("keepImages"),
      shapeOnly: chosen.has("shapeOnly"),
      events: text("events")?.trim(),
      turns: text("turns")?.trim(),
      finding: chosen.has("finding") ? Number(chosen.get("finding")) : null,
      content: chosen.has("content"),
    };
  }

  /** @param {{save: boolean}} how A review makes the same export, and does not save it. */
  async #export({ save }) {
    const options = this.#options;
    const controller = new AbortController();
    const { signal } = controller;
    this.#setWorking(controller);
    this.#showOutcome([save ? "Exporting…" : "Reviewing…"]);
    try {
      const { file, name, notes, review, toReview } = await this.source.export(options, signal);
      if (save) saveFile(name, file);
      const reviewed = toReview ? "Nothing was downloaded." : "Nothing is left to review.";
      this.#showOutcome([save ? `Downloaded ${name}.` : reviewed, ...notes]);
      if (toReview) this.#showReview(review, toReview);
    } catch (error) {
      this.#showOutcome([], signal.aborted ? "" : `Not exported: ${format.errorMessage(error)}`);
    }
    this.#setWorking(null);
  }

  /** @param {AbortController | null} controller */
  #setWorking(controller) {
    this.#working = controller;
    const { choices, close, download } = this.fields;
    // The focus would be lost with the field that it is in.
    if (controller) download.focus();
    choices.disabled = controller !== null;
    download.ariaDisabled = String(controller !== null);
    close.textContent = controller ? "Cancel" : "Close";
    this.parts.exportProgress.hidden = !controller;
  }

  /**
   * @param {string[]} sentences
   * @param {string} [error]
   */
  #showOutcome(sentences, error = "") {
    const { exportOutcome, exportError } = this.parts;
    exportOutcome.replaceChildren(...sentences.map((sentence) => create("p", "", sentence)));
    exportError.textContent = error;
    this.parts.exportReview.hidden = true;
    if (sentences.length || error) this.fields.download.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {ExportReport["review"]} listed
   * @param {number} count
   */
  #showReview(listed, count) {
    const { exportReview } = this.parts;
    const items = listed.map(({ before, text }) => {
      const item = create("li");
      item.append(create("span", "", before), create("code", "", text));
      return item;
    });
    if (count > listed.length) {
      const rest = `And ${count - listed.length} more, which traceviz export --dry-run lists.`;
      items.push(create("li", "", rest));
    }
    findRequired(exportReview, "p").textContent =
      `The export holds ${format.plural(count, "random-looking string")}, which may be secret:`;
    findRequired(exportReview, "ul").replaceChildren(...items);
    exportReview.hidden = false;
    this.fields.download.scrollIntoView({ block: "nearest" });
  }
}
