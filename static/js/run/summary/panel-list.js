// A list in the side panel. It shows its first entries, and all of them once the user asks.

import { childrenOf, create, setAttribute, setChildren } from "../../lib/dom.js";
import * as format from "../../lib/format.js";
import { required } from "../../lib/required.js";

/**
 * @typedef {object} PanelEntry
 * @property {string} label
 * @property {string} [hint] What the pointer shows, if not the label.
 * @property {string} [figure]
 * @property {[added: number, removed: number] | null} [lines] Shown in the figure's place.
 * @property {string} [note] A line under the label.
 * @property {Severity} [severity]
 * @property {number} [errors]
 * @property {number} [share] The length of its bar, from 0 to 1.
 * @property {boolean} [pressed]
 * @property {(() => void) | null} [onClick]
 */

/** @type {WeakMap<HTMLElement, string>} What each button was last drawn from. */
const drawn = new WeakMap();

export class PanelList {
  #isExpanded = false;

  /**
   * @param {HTMLElement} element
   * @param {number} listed How many entries it shows at first.
   */
  constructor(element, listed) {
    this.element = element;
    this.listed = listed;
  }

  /**
   * @template T
   * @param {T[]} items
   * @param {string} none What to say if there are no items.
   * @param {(item: T) => PanelEntry} describe
   * @param {{count: number, where: string}} [beyond] Further items, and where they are listed.
   */
  draw(items, none, describe, beyond = { count: 0, where: "" }) {
    const isCut = !this.#isExpanded && items.length > this.listed + 1;
    const entries = (isCut ? items.slice(0, this.listed) : items).map(describe);
    if (isCut) {
      const onClick = () => {
        this.#isExpanded = true;
        this.draw(items, none, describe, beyond);
      };
      const rest = items.length - this.listed + beyond.count;
      entries.push({ label: `${format.number(rest)} more`, onClick });
    } else if (beyond.count > 0) {
      entries.push({ label: `And ${format.number(beyond.count)} more`, note: beyond.where });
    }
    if (none && entries.length === 0) entries.push({ label: none });
    // Items are reused, so that the focus and a click in progress survive a redraw.
    const before = childrenOf(this.element);
    const wanted = entries.map((entry, index) => {
      const item = before[index] ?? create("li", "", create("button"));
      drawEntry(required(item.querySelector("button")), entry);
      return item;
    });
    setChildren(this.element, wanted);
  }
}

/**
 * @param {HTMLButtonElement} button
 * @param {PanelEntry} entry
 */
export function drawEntry(button, entry) {
  button.onclick = entry.onClick || null;
  button.disabled = !entry.onClick;
  const key = JSON.stringify(entry);
  if (drawn.get(button) === key) return;
  drawn.set(button, key);
  button.style.setProperty("--share", String(entry.share ?? 0));
  setAttribute(button, "aria-pressed", entry.pressed ?? null);
  setAttribute(button, "data-severity", entry.severity ?? null);
  button.title = entry.hint ?? entry.label;
  const { label, severity, errors, lines, figure = "", note } = entry;
  const content = [
    create("span", severity ? "label severity" : "label", create("bdi", "", label)),
    create("span", "bad", errors ? format.plural(errors, "error") : ""),
    create("span", "figure", ...(lines ? lineCounts(lines) : [figure])),
    ...(note ? [create("small", "", note)] : []),
  ];
  // A press on a child that is then replaced would be no click.
  const text = content.map((each) => each.textContent).join("");
  if (button.textContent !== text) button.replaceChildren(...content);
}

/** @param {[number, number]} lines */
function lineCounts([added, removed]) {
  return [
    create("ins", "", `+${format.number(added)}`),
    " ",
    create("del", "", `−${format.number(removed)}`),
  ];
}
