// Caches one computed value, and computes it again only when one of its inputs has changed.

/** @template T */
export class Memo {
  /** @type {{inputs: unknown[], value: T} | null} */
  #last = null;

  /**
   * @param {unknown[]} inputs
   * @param {() => T} compute
   */
  get(inputs, compute) {
    if (!this.#last?.inputs.every((input, index) => input === inputs[index])) {
      this.#last = { inputs, value: compute() };
    }
    return this.#last.value;
  }
}
