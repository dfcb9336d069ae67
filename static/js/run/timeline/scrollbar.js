// The timeline's scroll bar. It counts rows, not pixels, and marks errors and search hits.

import { painter } from "../../lib/canvas.js";
import { need, onDrag, setAttribute } from "../../lib/dom.js";
import { clamp } from "../../lib/numbers.js";
import { present } from "../../lib/required.js";

const MIN_THUMB_PX = 24;

export class PositionBar {
  #grabbedAt = 0;

  /**
   * @param {TracePage} page
   * @param {HTMLElement} element
   */
  constructor(page, element) {
    this.page = page;
    this.element = element;
    this.canvas = present(element.querySelector("canvas"));
    this.thumb = need(element, ".thumb");
    onDrag(element, {
      start: (event) => {
        const { top, height } = this.thumb.getBoundingClientRect();
        this.#grabbedAt = event.target === this.thumb ? event.clientY - top : height / 2;
        this.#dragTo(event);
      },
      move: (event) => this.#dragTo(event),
    });
    element.addEventListener("wheel", ({ deltaY }) => page.window.scroller.scrollBy(0, deltaY), {
      passive: true,
    });
  }

  draw() {
    const { model, layout, search, time } = this.page;
    const { context, width, height, use } = painter(this.canvas);
    const [errors, hits] = [new Uint32Array(height), new Uint32Array(height)];
    const { rows } = layout;
    for (let position = 0; position < rows.length; position++) {
      const y = Math.floor(((position + 0.5) / rows.length) * (height - 2));
      if (model.wentWrong(rows[position], time)) errors[y] += 1;
      if (search.hits.size && search.hits.has(rows[position].number)) hits[y] += 1;
    }
    // Errors are on the left and hits on the right, so that colour is not all that parts them.
    use("failed");
    drawMarks(context, errors, 1, width / 2 - 1);
    use("hit-mark");
    drawMarks(context, hits, width / 2, width / 2 - 1);
  }

  /**
   * @param {number} first
   * @param {number} last
   */
  showSeen(first, last) {
    const total = this.page.window.rows.length;
    const seen = last - first + 1;
    const track = this.element.clientHeight;
    const height = clamp((track * seen) / total, MIN_THUMB_PX, track);
    const fraction = total > seen ? first / (total - seen) : 0;
    this.thumb.hidden = total <= seen;
    this.thumb.style.height = `${height}px`;
    this.thumb.style.top = `${fraction * (track - height)}px`;
    setAttribute(this.element, "aria-valuenow", Math.round(100 * fraction));
  }

  /** @param {PointerEvent} event */
  #dragTo({ clientY }) {
    const { window } = this.page;
    if (!window.layout) return;
    const { top, height } = this.element.getBoundingClientRect();
    const fraction = (clientY - top - this.#grabbedAt) / (height - this.thumb.offsetHeight || 1);
    const [first, last] = window.onScreen;
    if (fraction >= 1) window.pin("end");
    else window.scrollTo(Math.round(fraction * (window.rows.length - (last - first))));
  }
}

/**
 * Where marks would run together, each pixel's shade tells how many it stands for.
 * @param {CanvasRenderingContext2D} context
 * @param {Uint32Array} counts
 * @param {number} left
 * @param {number} width
 */
function drawMarks(context, counts, left, width) {
  const crowded = counts.filter(Boolean).length > counts.length / 6;
  const most = Math.max(...counts);
  counts.forEach((count, y) => {
    context.globalAlpha = crowded ? 0.15 + 0.6 * (count / most) ** 2 : 1;
    if (count) context.fillRect(left, y, width, crowded ? 1 : 2);
  });
}
