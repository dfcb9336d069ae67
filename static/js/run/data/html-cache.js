// Caches the HTML of rows and bodies, fetched when first wanted and again after a row changes.
// Cached HTML is returned at once, even if it is out of date, so that nothing flickers.

const MAX_CACHED_ROWS = 5000;
const MAX_CACHED_BODIES = 1000;
const ROWS_PER_REQUEST = 400;
const RETRY_MS = 1000;

/**
 * A cached body. `form` holds the options that it was fetched with, and `wanted` the latest ones.
 * @typedef {Partial<{
 *   html: string, row: Row, version: number, form: string, wanted: string,
 *   fetching: boolean, failed: boolean,
 * }>} CachedBody
 */

export class HtmlCache {
  /** Whether fetching is paused, as it is while the run's file is missing. */
  paused = false;
  /** @type {Map<string, {html: string, row: Row, version: number, text?: string}>} */
  #rows = new Map();
  /** @type {Map<string, CachedBody>} */
  #bodies = new Map();
  /** @type {Set<Row>} */
  #wanted = new Set();
  #fetchingRows = false;
  #closed = false;

  /**
   * `onArrive` is called when there is something new to draw.
   * @param {Source} source
   * @param {() => void} onArrive
   */
  constructor(source, onArrive) {
    this.source = source;
    this.onArrive = onArrive;
  }

  /** @param {Row} row */
  row(row) {
    const cached = this.#rows.get(row.id);
    if (!this.paused && (cached?.row !== row || cached.version !== row.version)) {
      this.#wanted.delete(row);
      this.#wanted.add(row);
      if (!this.#fetchingRows) this.#fetchRows();
    }
    return cached?.html;
  }

  /**
   * Returns the words of a row, or nothing until it has been fetched.
   * @param {Row | undefined} row
   */
  textOf(row) {
    const cached = row && this.row(row) ? this.#rows.get(row.id) : null;
    if (cached && cached.text === undefined) {
      const template = document.createElement("template");
      template.innerHTML = cached.html;
      cached.text = template.content.querySelector(".what")?.textContent?.trim() ?? "";
    }
    return cached?.text ?? "";
  }

  /**
   * @param {Row} row
   * @param {BodyOptions} options
   */
  body(row, options) {
    const cached = this.#bodies.get(row.id) ?? {};
    this.#bodies.delete(row.id);
    this.#bodies.set(row.id, cached);
    const [leastRecent] = this.#bodies.keys();
    if (this.#bodies.size > MAX_CACHED_BODIES) this.#bodies.delete(leastRecent);
    cached.wanted = JSON.stringify(options);
    const isFresh = cached.row === row && cached.version === row.version && this.hasBody(row.id);
    if (!isFresh && !cached.fetching && !this.paused) this.#fetchBody(cached, row, options);
    return cached.html;
  }

  /**
   * Whether the cached body is in the form that was last asked for.
   * @param {string} id
   */
  hasBody(id) {
    const cached = this.#bodies.get(id);
    return cached?.html !== undefined && cached.form === cached.wanted;
  }

  get awaitsBody() {
    return [...this.#bodies.values()].some((cached) => cached.fetching);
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

  /** Fetches the rows wanted last, one batch at a time, so that fast scrolling queues nothing. */
  async #fetchRows() {
    this.#fetchingRows = true;
    await Promise.resolve();
    const rows = [...this.#wanted].slice(-ROWS_PER_REQUEST);
    const versions = rows.map((row) => row.version);
    const fetched = await nullOnFailure(this.source.rows(rows.map((row) => row.number)));
    if (this.#rows.size > MAX_CACHED_ROWS) {
      this.#rows = new Map([...this.#rows].slice(-MAX_CACHED_ROWS / 2));
    }
    fetched?.forEach((html, index) => {
      this.#rows.delete(rows[index].id);
      this.#rows.set(rows[index].id, { html, row: rows[index], version: versions[index] });
    });
    this.#wanted.clear();
    this.#fetchingRows = false;
    if (!this.#closed) this.onArrive();
  }

  /**
   * @param {CachedBody} cached
   * @param {Row} row
   * @param {BodyOptions} options
   */
  async #fetchBody(cached, row, options) {
    cached.fetching = true;
    const asked = { row, version: row.version, form: cached.wanted };
    await Promise.resolve(); // The rows go first, since a browser makes few requests at once.
    const html = await nullOnFailure(this.source.body(row.number, options));
    if (html !== null) Object.assign(cached, asked, { html });
    cached.failed = html === null;
    cached.fetching = false;
    if (!this.#closed) this.onArrive();
  }
}

/**
 * Turns a failure into null, after a pause. The redraw that follows asks again.
 * @template T
 * @param {Promise<T>} request
 * @returns {Promise<T | null>}
 */
function nullOnFailure(request) {
  return request.catch(() => new Promise((resolve) => setTimeout(resolve, RETRY_MS, null)));
}
