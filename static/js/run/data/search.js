// Searches the run. Hits stream in, and rows that arrive or change are searched in turn.

// While lines keep arriving, new rows are searched this often.
const PAUSE_MS = 200;

export class Search {
  /** @type {Set<number>} The numbers of the rows that match. */
  hits = new Set();
  text = "";

  /** @type {"searching" | "done" | "stopped" | "failed"} */
  state = "done";
  #from = Infinity;
  #abort = new AbortController();
  #running = false;
  /**
   * Hits from before `restart`, which stand until the new search has passed them.
   * @type {Set<number>}
   */
  #unconfirmed = new Set();

  /**
   * @param {Source} source
   * @param {() => void} onChange
   */
  constructor(source, onChange) {
    this.source = source;
    this.onChange = onChange;
  }

  /** @param {string} text */
  start(text) {
    this.#abort.abort();
    this.#abort = new AbortController();
    this.#running = false;
    this.text = text;
    this.hits = new Set();
    this.#unconfirmed = new Set();
    this.state = text ? "searching" : "done";
    this.#from = Infinity;
    this.searchFrom(0);
  }

  /** Searches afresh, as after a reconnection, with no moment at which the hits are gone. */
  restart() {
    if (this.state === "stopped") return;
    const { hits } = this;
    this.start(this.text);
    [this.hits, this.#unconfirmed] = [hits, new Set(hits)];
  }

  stop() {
    this.#abort.abort();
    if (this.text) this.state = "stopped";
  }

  /**
   * Searches the rows from this number on, because they have arrived or changed.
   * @param {number} number
   */
  searchFrom(number) {
    this.#from = Math.min(this.#from, number);
    if (this.text && !this.#running && !this.#abort.signal.aborted) this.#run(this.#abort.signal);
  }

  /** @param {AbortSignal} signal */
  async #run(signal) {
    this.#running = true;
    try {
      while (this.#from !== Infinity && !signal.aborted) {
        const from = this.#from;
        this.#from = Infinity;
        for await (const { hits } of this.source.search(this.text, from, signal)) {
          if (signal.aborted) return;
          for (const number of hits) {
            this.hits.add(number);
            this.#unconfirmed.delete(number);
          }
          if (hits.length) this.onChange();
        }
        if (signal.aborted) return;
        for (const number of this.#unconfirmed) this.hits.delete(number);
        this.#unconfirmed.clear();
        this.state = "done";
        this.onChange();
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      }
    } catch {
      if (signal.aborted) return;
      this.state = "failed";
      this.onChange();
    }
    if (!signal.aborted) this.#running = false;
  }
}
