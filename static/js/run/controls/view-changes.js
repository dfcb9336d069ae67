// Carries out changes of the view, and keeps the address and the browser's history in step.

import { addressOf, differOnlyInSelection, isFiltered, parseAddress } from "../view.js";

/**
 * With `push`, Back undoes the change and goes to `returnTo`. The row with the id `anchor`, or
 * else the selected one, keeps its place on the screen.
 * @typedef {{push?: boolean, anchor?: string | null, relayout?: boolean,
 *   returnTo?: SavedPosition | null}} ChangeOptions
 */

export class ViewChanges {
  /** Whether the address names an event that is yet to be shown. */
  #seeking;
  #issueId = parseAddress(location.hash).issueId;

  /** @param {RunPage} page */
  constructor(page) {
    this.page = page;
    this.#seeking = page.view.event !== "";
  }

  /**
   * @param {Partial<View>} changes
   * @param {ChangeOptions} [options]
   */
  change(changes, { push = true, anchor = null, relayout = false, returnTo = null } = {}) {
    const { page } = this;
    const before = page.view;
    page.view = { ...before, ...changes };
    this.#writeAddress(push, returnTo);
    this.#seeking = false;
    if (relayout || page.isBehind || !differOnlyInSelection(before, page.view)) {
      this.#apply(before, anchor);
    } else {
      page.viewport.show(page.layout, anchor);
      page.toolbar.drawHits();
      page.findings.markSelected();
    }
  }

  /** @param {View} view */
  restore(view) {
    const { page } = this;
    const before = page.view;
    const returnTo = page.isDrawn ? history.state?.returnTo : null;
    page.view = view;
    this.#issueId = parseAddress(location.hash).issueId;
    this.#seeking = view.event !== "" && !returnTo;
    if (before.event && !view.event) page.viewport.pinned = "start";
    const isCurrent = page.isDrawn && !page.isBehind;
    if (this.#seeking && isCurrent && differOnlyInSelection(before, view)) this.seek();
    else this.#apply(before, null);
    if (returnTo) page.navigation.returnTo(returnTo);
  }

  /** Shows the event that the address names, once it has been read and passes the filters. */
  seek() {
    const { page } = this;
    const { selected, model, layout, view } = page;
    if (!this.#seeking || page.reports.isShown) return;
    const passes = selected && (layout.shows(selected) || layout.passes(selected));
    if (passes) page.navigation.goTo(selected, { open: true, push: false });
    else if (model.about?.loaded && page.search.state !== "searching") {
      this.#seeking = false;
      page.viewport.show();
      page.toast(
        selected ? "The filters hide the selected event" : `This trace has no event ${view.event}`,
      );
    }
  }

  /**
   * @param {boolean} push
   * @param {SavedPosition | null} returnTo
   */
  #writeAddress(push, returnTo) {
    const { view, navigation } = this.page;
    const address = addressOf(view);
    // After Back, the address is another page's for a moment before this one is closed.
    if (address === location.hash || parseAddress(address).issueId !== this.#issueId) return;
    if (push) history.replaceState({ returnTo: returnTo ?? navigation.savedPosition }, "");
    history[push ? "pushState" : "replaceState"](null, "", address);
  }

  /**
   * @param {View} before
   * @param {string | null} anchor
   */
  #apply(before, anchor) {
    const { page } = this;
    const { view, viewport, selected, layout } = page;
    if (view.q !== before.q) {
      page.navigation.forgetAwaitedHit();
      page.search.start(view.q);
    }
    const isSeen = selected && viewport.isOnScreen(selected);
    // Clearing a filter must not fold away the row that the user is on.
    if (isSeen && !layout.foldsLoops) page.loops.reveal(selected);
    if (isSeen && isFiltered(before) && layout.isConversation) page.folding.unfold(selected);
    page.placedFindings.release();
    if (view.newest !== before.newest) viewport.pinned = isSeen ? null : "start";
    page.redraw(anchor ?? (isSeen ? selected.id : null));
  }
}
