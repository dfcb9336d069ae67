// A served page's Export dialog: the options, the download, and a report of what was left out.

import { create, partsOf, saveFile } from "../../lib/dom.js";
import * as format from "../../lib/format.js";
import { required } from "../../lib/required.js";

/**
 * The named fields of templates/export_dialog.html that are used one by one.
 * @typedef {HTMLFormControlsCollection
 *   & Record<"format" | "part", HTMLSelectElement>
 *   & Record<"events" | "turns" | "finding" | "content" | "noRedact", HTMLInputElement>
 *   & Record<"texts" | "patterns", HTMLTextAreaElement>
 *   & Record<"close" | "download", HTMLButtonElement>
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
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.#working) this.#export();
    });
    this.#drawChoices();
  }

  stop() {
    this.#working?.abort();
  }

  /** Shows the fields that apply. The rest are disabled, so they are neither required nor sent. */
  #drawChoices() {
    const { part, content, texts, patterns, noRedact } = this.fields;
    /**
     * @param {HTMLInputElement | HTMLTextAreaElement} field
     * @param {boolean} applies
     */
    const offer = (field, applies) => {
      field.disabled = required(field.parentElement).hidden = !applies;
    };
    for (const name of SLICES) offer(this.fields[name], part.value === name);
    offer(content, this.fields.format.value === "otlp");
    for (const field of [texts, patterns]) offer(field, !noRedact.checked);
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
      keepImages: chosen.has("keepImages"),
      shapeOnly: chosen.has("shapeOnly"),
      events: text("events")?.trim(),
      turns: text("turns")?.trim(),
      finding: chosen.has("finding") ? Number(chosen.get("finding")) : null,
      content: chosen.has("content"),
    };
  }

  async #export() {
    const options = this.#options;
    const controller = new AbortController();
    const { signal } = controller;
    this.#setWorking(controller);
    this.#showOutcome(["Exporting…"]);
    try {
      const { file, name, notes } = await this.source.export(options, signal);
      saveFile(name, file);
      this.#showOutcome([`Downloaded ${name}.`, ...notes]);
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
    this.fields.download.scrollIntoView({ block: "nearest" });
  }
}
