// The HTML of rows and bodies, fetched when first wanted and again after a row changes.
// What is on hand is given at once, even if out of date, so that nothing flickers.

const MAX_ROWS_KEPT = 5000;
const ROWS_PER_REQUEST = 400;
const RETRY_MS = 1000;

/**
 * A body on hand. `form` is the one that it is in, and `wanted` the one last asked for.
 * @typedef {Partial<{
 *   html: string, row: Row, version: number, form: string, wanted: string,
 *   fetching: boolean, failed: boolean,
 * }>} KeptBody
 */

export class Fragments {
  /** While the trace is gone, nothing is asked for. */
  paused = false;
  /** @type {Map<string, {html: string, row: Row, version: number}>} */
  #rows = new Map();
  /** @type {Map<string, KeptBody>} */
  #bodies = new Map();
  /** @type {Set<Row>} */
  #wanted = new Set();
  #fetchingRows = false;
  #closed = false;

  /**
   * `arrived` is called when there is something new to draw.
   * @param {Source} source
   * @param {() => void} arrived
   */
  constructor(source, arrived) {
    this.source = source;
    this.arrived = arrived;
  }

  /** @param {Row} row */
  row(row) {
    const kept = this.#rows.get(row.id);
    if (!this.paused && (kept?.row !== row || kept.version !== row.version)) {
      this.#wanted.delete(row);
      this.#wanted.add(row);
      if (!this.#fetchingRows) this.#fetchRows();
    }
    return kept?.html;
  }

  /**
   * @param {Row} row
   * @param {BodyOptions} options
   */
  body(row, options) {
    const kept = this.#bodies.get(row.id) ?? {};
    this.#bodies.set(row.id, kept);
    kept.wanted = JSON.stringify(options);
    const isFresh = kept.row === row && kept.version === row.version && this.hasBody(row.id);
    if (!isFresh && !kept.fetching && !this.paused) this.#fetchBody(kept, row, options);
    return kept.html;
  }

  /**
   * Whether the body on hand is in the form that was last asked for.
   * @param {string} id
   */
  hasBody(id) {
    const kept = this.#bodies.get(id);
    return kept?.html !== undefined && kept.form === kept.wanted;
  }

  get awaitsBody() {
    return [...this.#bodies.values()].some((kept) => kept.fetching);
  }

  /** @param {string} id */
  bodyFailed(id) {
    return this.#bodies.get(id)?.failed ?? false;
  }

  /** @param {string} id */
  forgetBody(id) {
    this.#bodies.delete(id);
  }

  close() {
    this.#closed = true;
  }

  /** One request at a time, for the rows wanted last, so that fast scrolling queues nothing. */
  async #fetchRows() {
    this.#fetchingRows = true;
    await Promise.resolve();
    const rows = [...this.#wanted].slice(-ROWS_PER_REQUEST);
    const versions = rows.map((row) => row.version);
    const fetched = await patiently(this.source.rows(rows.map((row) => row.number)));
    if (this.#rows.size > MAX_ROWS_KEPT) {
      this.#rows = new Map([...this.#rows].slice(-MAX_ROWS_KEPT / 2));
    }
    fetched?.forEach((html, index) => {
      this.#rows.delete(rows[index].id);
      this.#rows.set(rows[index].id, { html, row: rows[index], version: versions[index] });
    });
    this.#wanted.clear();
    this.#fetchingRows = false;
    if (!this.#closed) this.arrived();
  }

  /**
   * @param {KeptBody} kept
   * @param {Row} row
   * @param {BodyOptions} options
   */
  async #fetchBody(kept, row, options) {
    kept.fetching = true;
    const asked = { row, version: row.version, form: kept.wanted };
    const html = await patiently(this.source.body(row.number, options));
    if (html !== null) Object.assign(kept, asked, { html });
    kept.failed = html === null;
    kept.fetching = false;
    if (!this.#closed) this.arrived();
  }
}

/**
 * A failure gives null after a pause; the redraw that follows asks again.
 * @template T
 * @param {Promise<T>} request
 * @returns {Promise<T | null>}
 */
function patiently(request) {
  return request.catch(() => new Promise((resolve) => setTimeout(resolve, RETRY_MS, null)));
}
