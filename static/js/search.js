// One search of the trace. Hits stream in, and rows that arrive or change are searched in turn.

// While lines keep arriving, new rows are searched this often.
const PAUSE_MS = 200;

export class Search {
  /** The numbers of the rows that match. */
  hits = new Set();
  text = "";
  /** "searching", "done", "stopped" or "failed". */
  state = "done";
  #from = Infinity;
  #abort = new AbortController();
  #running = false;

  constructor(source, changed) {
    this.source = source;
    this.changed = changed;
  }

  start(text) {
    this.#abort.abort();
    this.#abort = new AbortController();
    this.#running = false;
    this.text = text;
    this.hits = new Set();
    this.state = text ? "searching" : "done";
    this.#from = Infinity;
    this.searchFrom(0);
  }

  stop() {
    this.#abort.abort();
    if (this.state === "searching") this.state = "stopped";
  }

  /** The rows from this number on have arrived or changed. */
  searchFrom(number) {
    this.#from = Math.min(this.#from, number);
    if (this.text && !this.#running && !this.#abort.signal.aborted) this.#run(this.#abort.signal);
  }

  async #run(signal) {
    this.#running = true;
    try {
      while (this.#from !== Infinity && !signal.aborted) {
        const from = this.#from;
        this.#from = Infinity;
        for await (const { hits } of this.source.search(this.text, from, signal)) {
          if (signal.aborted) return;
          for (const number of hits) this.hits.add(number);
          if (hits.length) this.changed();
        }
        if (signal.aborted) return;
        this.state = "done";
        this.changed();
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      }
    } catch {
      if (signal.aborted) return;
      this.state = "failed";
      this.changed();
    }
    if (!signal.aborted) this.#running = false;
  }
}
