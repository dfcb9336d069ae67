// The timeline's scroll bar. It counts rows, not pixels, and marks errors and search hits.

import { clamp, onDrag, painter, setAttribute } from "./dom.js";

const MIN_THUMB_PX = 24;

export class PositionBar {
  #grabbedAt = 0;

  constructor(page, element) {
    this.page = page;
    this.element = element;
    [this.canvas, this.thumb] = element.children;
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
    const [errors, hits] = [new Set(), new Set()];
    layout.rows.forEach((row, position) => {
      const y = Math.floor(((position + 0.5) / layout.rows.length) * (height - 2));
      if (model.wentWrong(row, time)) errors.add(y);
      if (search.hits.size && search.hits.has(row.number)) hits.add(y);
    });
    // Errors are on the left and hits on the right, so that colour is not all that parts them.
    use("failed");
    for (const y of errors) context.fillRect(1, y, width / 2 - 1, errors.size > height / 6 ? 1 : 2);
    use("hit-mark");
    for (const y of hits) context.fillRect(width / 2, y, width / 2 - 1, 2);
  }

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

  #dragTo({ clientY }) {
    const { window } = this.page;
    const { top, height } = this.element.getBoundingClientRect();
    const fraction = (clientY - top - this.#grabbedAt) / (height - this.thumb.offsetHeight || 1);
    const [first, last] = window.onScreen;
    if (fraction >= 1) window.pin("end");
    else window.scrollTo(Math.round(fraction * (window.rows.length - (last - first))));
  }
}
