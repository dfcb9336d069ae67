// The Export button of a served page: the choices, the download, and what it left out.

import { create, saveFile } from "./dom.js";

const SLICES = ["events", "turns", "finding"];

export class ExportDialog {
  /** Aborts the export that is under way. */
  #working = null;

  constructor({ parts, source }) {
    const dialog = parts.exportDialog;
    const form = dialog.querySelector("form");
    Object.assign(this, { parts, source, fields: form.elements });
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

  /** A field that does not apply is disabled, so that it is neither required nor sent. */
  #drawChoices() {
    const { format, part, content, texts, patterns, noRedact } = this.fields;
    const offer = (field, applies) => {
      field.disabled = field.parentElement.hidden = !applies;
    };
    for (const name of SLICES) offer(this.fields[name], part.value === name);
    offer(content, format.value === "otlp");
    for (const field of [texts, patterns]) offer(field, !noRedact.checked);
  }

  /** As traceviz/export/options.py has them. */
  get #options() {
    const chosen = new FormData(this.fields.format.form);
    const lines = (name) => (chosen.get(name) ?? "").split(/\r?\n/).filter((line) => line.trim());
    return {
      format: chosen.get("format"),
      zip: chosen.has("zip"),
      redact: !chosen.has("noRedact"),
      // A space that was pasted along with a secret must not keep it from being found.
      texts: lines("texts").map((text) => text.trim()),
      patterns: lines("patterns"),
      keepImages: chosen.has("keepImages"),
      shapeOnly: chosen.has("shapeOnly"),
      events: chosen.get("events")?.trim(),
      turns: chosen.get("turns")?.trim(),
      finding: chosen.has("finding") ? Number(chosen.get("finding")) : null,
      content: chosen.has("content"),
    };
  }

  async #export() {
    const options = this.#options;
    this.#setWorking(new AbortController());
    const { signal } = this.#working;
    this.#tell(["Exporting…"]);
    try {
      const { file, name, notes } = await this.source.export(options, signal);
      saveFile(name, file);
      this.#tell([`Downloaded ${name}.`, ...notes]);
    } catch (error) {
      this.#tell([], signal.aborted ? "" : `Not exported: ${error.message}`);
    }
    this.#setWorking(null);
  }

  #setWorking(controller) {
    this.#working = controller;
    const { choices, close, download } = this.fields;
    // The focus would be lost with the field that it is in.
    if (controller) download.focus();
    choices.disabled = controller !== null;
    download.ariaDisabled = controller !== null;
    close.textContent = controller ? "Cancel" : "Close";
    this.parts.exportProgress.hidden = !controller;
  }

  #tell(sentences, error = "") {
    const { exportOutcome, exportError } = this.parts;
    exportOutcome.replaceChildren(...sentences.map((sentence) => create("p", "", sentence)));
    exportError.textContent = error;
    this.fields.download.scrollIntoView({ block: "nearest" });
  }
}
