// Remembers where the user was in the list and what they had picked, for when they come back.

import { closest, findAll, targetOf } from "../lib/dom.js";

const SCROLL_REST_MS = 300;

/**
 * @typedef {object} Place
 * @property {string} address
 * @property {number[]} scrollTops
 * @property {string | null} link The address of the link that was followed.
 * @property {[string | undefined, string][]} picks
 */

/** @type {Place | null} The latest, for a return by a link. Back finds its own in the history. */
let latest = null;

/** Returns the address of the list as the user left it. */
export function listAddress() {
  return latest?.address ?? "#/";
}

export class PlaceKeeper {
  /** @type {Place | null} The place to return to, until its rows have been drawn. */
  #wanted;
  /** @type {string | null} */
  #link = null;
  #timer = 0;
  #scrollers;
  #picker;

  /**
   * @param {HTMLElement} root
   * @param {HTMLElement[]} scrollers
   * @param {import("./compare-picker.js").ComparePicker} picker
   * @param {AbortSignal} signal
   */
  constructor(root, scrollers, picker, signal) {
    this.root = root;
    this.#scrollers = scrollers;
    this.#picker = picker;
    /** @type {Place | undefined} */
    const stored = history.state?.listPlace;
    this.#wanted = stored ?? (latest?.address === address() ? latest : null);
    picker.picks = (latest ?? stored)?.picks ?? [];
    root.addEventListener("click", (event) => {
      this.#link = closest(targetOf(event), "a")?.getAttribute("href") ?? null;
      this.save();
    });
    const saveSoon = () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.save(), SCROLL_REST_MS);
    };
    root.addEventListener("scroll", saveSoon, { capture: true });
    for (const type of ["keydown", "pointerdown", "wheel"]) {
      addEventListener(type, () => (this.#wanted = null), { signal, passive: true });
    }
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  save() {
    if (this.#wanted || !/^#\/(\?|$)/.test(address())) return;
    const scrollTops = this.#scrollers.map((scroller) => scroller.scrollTop);
    latest = { address: address(), scrollTops, link: this.#link, picks: this.#picker.picks };
    history.replaceState({ listPlace: latest }, "");
  }

  /**
   * Returns to the place, as far as what has been drawn allows.
   * @param {boolean} isComplete Whether nothing more is to be drawn.
   */
  restore(isComplete) {
    if (!this.#wanted) return;
    const { scrollTops, link } = this.#wanted;
    for (const [index, scroller] of this.#scrollers.entries()) {
      scroller.scrollTop = scrollTops[index];
    }
    const followed = findAll(this.root, "section a").find((a) => a.getAttribute("href") === link);
    if (link) followed?.focus({ preventScroll: true });
    if (isComplete) this.#wanted = null;
  }
}

function address() {
  return location.hash || "#/";
}
