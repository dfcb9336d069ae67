// Work that walks every row is done again only when something that it depends on has changed.

export class Memo {
  #inputs = null;
  #value;

  of(inputs, compute) {
    if (!this.#inputs?.every((input, index) => input === inputs[index])) {
      this.#value = compute();
      this.#inputs = inputs;
    }
    return this.#value;
  }
}
