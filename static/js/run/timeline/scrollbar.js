// The timeline's scroll bar. It counts rows, not pixels, and marks errors and search hits.

import { createPainter } from "../../lib/canvas.js";
import { findRequired, setAttribute } from "../../lib/dom.js";
import { onDrag } from "../../lib/drag.js";
import { clamp } from "../../lib/numbers.js";
import { required } from "../../lib/required.js";

const MIN_THUMB_PX = 24;

export class Scrollbar {
  #grabbedAt = 0;

  /**
   * @param {RunPage} page
   * @param {HTMLElement} element
   */
  constructor(page, element) {
    this.page = page;
    this.element = element;
    this.canvas = required(element.querySelector("canvas"));
    this.thumb = findRequired(element, ".thumb");
    onDrag(element, {
      start: (event) => {
        const { top, height } = this.thumb.getBoundingClientRect();
        this.#grabbedAt = event.target === this.thumb ? event.clientY - top : height / 2;
        this.#dragTo(event);
      },
      move: (event) => this.#dragTo(event),
    });
    element.addEventListener("wheel", ({ deltaY }) => page.viewport.scroller.scrollBy(0, deltaY), {
      passive: true,
    });
  }

  draw() {
    const { model, layout, search, time } = this.page;
    const { context, width, height, setColour } = createPainter(this.canvas);
    const [errors, hits] = [new Uint32Array(height), new Uint32Array(height)];
    const { rows } = layout;
    let position = 0;
    // What is folded into a line of work is marked at that line.
    for (const row of layout.foldsWork ? layout.matching : rows) {
      while (position + 1 < rows.length && rows[position + 1].order <= row.order) position++;
      const y = Math.floor(((position + 0.5) / rows.length) * (height - 2));
      if (model.isError(row, time)) errors[y] += 1;
      if (search.hits.size && search.hits.has(row.number)) hits[y] += 1;
    }
    // Errors are on the left and hits on the right, so that they differ in more than colour.
    setColour("failed");
    drawMarks(context, errors, 1, width / 2 - 1);
    setColour("hit-mark");
    drawMarks(context, hits, width / 2, width / 2 - 1);
  }

  /**
   * @param {number} first
   * @param {number} last
   */
  showVisible(first, last) {
    const total = this.page.viewport.rows.length;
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
    const { viewport } = this.page;
    if (!viewport.layout) return;
    const { top, height } = this.element.getBoundingClientRect();
    const fraction = (clientY - top - this.#grabbedAt) / (height - this.thumb.offsetHeight || 1);
    const [first, last] = viewport.onScreen;
    if (fraction >= 1) viewport.pin("end");
    else viewport.scrollTo(Math.round(fraction * (viewport.rows.length - (last - first))));
  }
}

/**
 * Draws the marks. Where they would run together, a pixel's shade tells how many it stands for.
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
