// A trace's data, from the server. The trace page reaches data through these methods alone.
// A row is named by its number, which is its place in the order that rows were sent.

import { Connection } from "./socket.js";
import { setAttentionCount } from "./title.js";

// Servers and proxies refuse longer headers.
const MAX_HEADER_CHARS = 8000;

export class ServerSource {
  #connection;

  constructor(issueId) {
    this.issueId = issueId;
  }

  /**
   * `receive` gets `rows` messages, of metadata, or `missing` when there is no such trace. After
   * the rows comes a `diagnosis`, as traceviz/render/diagnosis.py makes it, and again on a change.
   */
  open(receive) {
    const request = { type: "watch", issueId: this.issueId, diagnosis: true };
    this.#connection = new Connection(
      () => [request, { type: "attention" }],
      (message) =>
        message.type === "attention" ? setAttentionCount(message.count) : receive(message),
    );
  }

  close() {
    this.#connection.close();
  }

  /** The HTML of each of these collapsed rows. */
  async rows(numbers) {
    return (await this.#get("rows", { rows: numbers.join(",") })).json();
  }

  /** The HTML of an opened row: its raw lines or its content, cut to include `find`, or whole. */
  async body(row, { raw, whole, find }) {
    return (
      await this.#get("body", { row, find, ...(raw && { raw }), ...(whole && { whole }) })
    ).json();
  }

  /** All the text of one section of a body. */
  async text(row, section) {
    return (await this.#get("text", { row, section })).text();
  }

  /** Yields `{hits, searched}` as the rows from number `from` on are looked through. */
  async *search(q, from, signal) {
    const response = await this.#get("search", { q, from }, signal);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      const lines = (unfinished + read.value).split("\n");
      unfinished = lines.pop();
      for (const line of lines) yield JSON.parse(line);
    }
  }

  /** Gives `{file, name, notes}`. Only a server can do this, so only its page offers it. */
  async export(options, signal) {
    const header = encodeURIComponent(JSON.stringify(options));
    if (header.length > MAX_HEADER_CHARS) {
      throw new Error("the texts to redact are too long for this page; use `traceviz export`");
    }
    const address = `page/export?${new URLSearchParams({ trace: this.issueId })}`;
    const response = await fetch(address, { signal, headers: { "Traceviz-Options": header } });
    if (!response.ok) {
      const { error } = await response.json().catch(() => ({}));
      throw new Error(error ?? `the server answered ${response.status}`);
    }
    const report = JSON.parse(decodeURIComponent(response.headers.get("Traceviz-Report")));
    return { ...report, file: await response.blob() };
  }

  async #get(route, parameters, signal) {
    const query = new URLSearchParams({ trace: this.issueId, ...parameters });
    const response = await fetch(`page/${route}?${query}`, { signal });
    if (!response.ok) throw new Error(`The server answered ${response.status}`);
    return response;
  }
}
