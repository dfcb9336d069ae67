// Fetches a run's data from the server.

import { Connection } from "../../lib/connection.js";
import { required } from "../../lib/required.js";
import { setAttentionCount } from "../../lib/tab-title.js";

// The longest header of export options. Servers and proxies refuse longer ones.
const MAX_HEADER_CHARS = 8000;

/** @implements {Source} */
export class ServerSource {
  /** @type {Connection<RunMessage | AttentionMessage> | null} */
  #connection = null;
  /** @type {Silence | null} */
  silence = null;
  /** Called when `silence` has changed. */
  onSilence = () => {};

  /** @param {string} issueId */
  constructor(issueId) {
    this.issueId = issueId;
  }

  /** @param {(message: RunMessage) => void} receive */
  open(receive) {
    this.#connection = new Connection(
      () => [
        { type: "watch", issueId: this.issueId, diagnosis: true },
        { type: "attention", issueId: this.issueId },
      ],
      (message) => (message.type === "attention" ? this.#noteAttention(message) : receive(message)),
    );
  }

  /** @param {AttentionMessage} message */
  #noteAttention({ count, silence = null }) {
    setAttentionCount(count);
    if (!silence && !this.silence) return;
    this.silence = silence;
    this.onSilence();
  }

  close() {
    this.#connection?.close();
  }

  /**
   * @param {number[]} numbers
   * @returns {Promise<string[]>}
   */
  async rows(numbers) {
    return (await this.#get("rows", { rows: numbers.join(",") })).json();
  }

  /**
   * @param {number} row
   * @param {BodyOptions} options
   * @returns {Promise<string>}
   */
  async body(row, { raw, whole, find }) {
    return (
      await this.#get("body", { row, find, ...(raw && { raw }), ...(whole && { whole }) })
    ).json();
  }

  /**
   * @param {number} row
   * @param {string} section
   */
  async text(row, section) {
    return (await this.#get("text", { row, section })).text();
  }

  /**
   * @param {string} name
   * @param {string} part
   * @returns {Promise<string>}
   */
  async report(name, part) {
    return (await this.#get("report", { name, part })).json();
  }

  /**
   * @param {string} q
   * @param {number} from
   * @param {AbortSignal} signal
   * @returns {AsyncIterable<{hits: number[]}>}
   */
  async *search(q, from, signal) {
    const response = await this.#get("search", { q, from }, signal);
    const reader = required(response.body).pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      const lines = (unfinished + read.value).split("\n");
      unfinished = required(lines.pop());
      for (const line of lines) yield JSON.parse(line);
    }
  }

  /**
   * Has the server export the run. An exported page has no counterpart.
   * @param {ExportOptions} options
   * @param {AbortSignal} signal
   * @returns {Promise<ExportReport & {file: Blob}>}
   */
  async export(options, signal) {
    const header = encodeURIComponent(JSON.stringify(options));
    if (header.length > MAX_HEADER_CHARS) {
      throw new Error("the texts to redact are too long for this page; use `traceviz export`");
    }
    const address = this.#address("export", {});
    const response = await fetch(address, { signal, headers: { "Traceviz-Options": header } });
    if (!response.ok) {
      const { error } = await response.json().catch(() => ({}));
      throw new Error(error ?? `the server answered ${response.status}`);
    }
    const report = JSON.parse(
      decodeURIComponent(required(response.headers.get("Traceviz-Report"))),
    );
    return { ...report, file: await response.blob() };
  }

  /**
   * @param {string} route
   * @param {Record<string, string | number | boolean>} parameters
   */
  #address(route, parameters) {
    const query = new URLSearchParams({ trace: this.issueId });
    for (const [name, value] of Object.entries(parameters)) query.set(name, String(value));
    return `page/${route}?${query}`;
  }

  /**
   * @param {string} route
   * @param {Record<string, string | number | boolean>} parameters
   * @param {AbortSignal | null} [signal]
   */
  async #get(route, parameters, signal = null) {
    const response = await fetch(this.#address(route, parameters), { signal });
    if (!response.ok) throw new Error(`The server answered ${response.status}`);
    return response;
  }
}
