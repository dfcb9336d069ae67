// Work that walks every row is done again only when something that it depends on has changed.

/** @template T */
export class Memo {
  /** @type {{inputs: unknown[], value: T} | null} */
  #last = null;

  /**
   * @param {unknown[]} inputs
   * @param {() => T} compute
   */
  of(inputs, compute) {
    if (!this.#last?.inputs.every((input, index) => input === inputs[index])) {
      this.#last = { inputs, value: compute() };
    }
    return this.#last.value;
  }
}
