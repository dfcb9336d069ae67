// What the user has opened and folded: rows' bodies, turns, subagents, loops and work.

import { find } from "../../lib/dom.js";

export class Folding {
  /** @type {Map<string, BodyForm>} How each opened row is shown, by id. */
  opened = new Map();
  /** @type {Set<string>} The ids of collapsed turns and subagents. */
  folded = new Set();

  /** @param {RunPage} page */
  constructor(page) {
    this.page = page;
  }

  get hasFoldedTurns() {
    return [...this.folded].some((id) => this.page.model.byId.get(id)?.isTurn);
  }

  /**
   * @param {Row} row
   * @param {Partial<BodyForm> | null} how
   */
  setOpen(row, how) {
    if (how) this.opened.set(row.id, { raw: false, ...how });
    else this.closeRow(row.id);
    this.page.navigation.keepOpenState(row);
    this.page.viewport.pinned = null;
    this.page.viewport.show(this.page.layout, row.id);
    // Closing a long body from its foot would leave the user far below the row.
    if (!this.page.viewport.isOnScreen(row)) this.page.viewport.reveal(row);
  }

  /** @param {string} id */
  closeRow(id) {
    const row = this.page.model.byId.get(id);
    this.opened.delete(id);
    if (!(row && this.page.layout.showsWhole(row))) this.page.htmlCache.forgetBody(id);
  }

  /**
   * Opens the work and the loops that hide a row, and says whether there were any.
   * @param {Row} row
   */
  unfold(row) {
    if (this.page.layout.foldsWork && row.standsOut && !row.work?.isOpen) return false;
    const opensWork = this.page.layout.isConversation && this.page.conversation.reveal(row);
    return this.page.loops.reveal(row) || opensWork;
  }

  /**
   * @param {Row[]} rows
   * @param {boolean} folded
   */
  setFolded(rows, folded) {
    for (const { id } of rows) this.folded[folded ? "add" : "delete"](id);
    this.page.viewport.pinned = null;
    this.page.redraw(rows.length === 1 ? rows[0].id : null);
  }

  /**
   * Folds or opens a loop. Its heading is selected, and keeps its place if it is on the screen.
   * @param {Loop} loop
   * @param {boolean} folded
   */
  setLoopFolded(loop, folded) {
    const heads = [...this.page.layout.loopHeads].flatMap(([row, each]) =>
      each === loop ? row : [],
    );
    // In a conversation it has a heading in each stretch of work that it runs through.
    const head = heads.find((row) => row.work === this.page.selected?.work) ?? heads[0];
    this.#refold(head, ".loop .head", () => loop.setFolded(folded));
  }

  /**
   * Opens or folds a stretch of work, whose line is treated as a loop's heading is.
   * @param {Work} work
   * @param {boolean} isOpen
   */
  setWorkOpen(work, isOpen) {
    const [head] = [...this.page.layout.workHeads].find(([, each]) => each === work) ?? [];
    this.#refold(head, ".work-line .head", () => this.page.conversation.setOpen(work, isOpen));
  }

  /**
   * @param {Row | undefined} head The row that carries the heading.
   * @param {string} heading The selector of that heading.
   * @param {() => void} change
   */
  #refold(head, heading, change) {
    if (!head) return;
    this.page.change({ event: head.id }, { push: false, anchor: head.id });
    change();
    this.page.viewport.pinned = null;
    this.page.placedFindings.release();
    this.page.redraw(head.id);
    if (!this.page.viewport.isOnScreen(head)) this.page.viewport.reveal(head);
    const item = this.page.viewport.elements.get(head.id);
    if (item) find(item, heading)?.focus({ preventScroll: true });
  }
}
