// Knows which tab is shown, and which of the two timelines lies under a report.

const TIMELINES = ["conversation", "log"];

export class Tabs {
  /** The timeline that the address last named, or "" if it named none. */
  #named = "";
  /** The timeline for an address that names none, and whether that is settled. */
  #usual = "log";
  #isSettled = false;

  /** @param {RunPage} page */
  constructor(page) {
    this.page = page;
  }

  get timeline() {
    return this.#named || this.#usual;
  }

  get current() {
    return this.page.reports.isShown ? this.page.view.tab : this.timeline;
  }

  /** The changes to the view that lead from a report back to the timeline. */
  get toTimeline() {
    return { tab: this.#named, part: "" };
  }

  /**
   * Follows the view, and makes a run of several turns a conversation. That is settled once it
   * has been read or touched, so a live run's second turn changes nothing under the reader.
   * @param {About} about
   */
  update({ loaded }) {
    const { view, reports, model, isUntouched } = this.page;
    if (!reports.isShown) this.#named = TIMELINES.includes(view.tab) ? view.tab : "";
    if (this.#isSettled) return;
    const hasSeveral = model.topRows.filter((row) => row.isTurn).length > 1;
    if (hasSeveral) this.#usual = "conversation";
    this.#isSettled = hasSeveral || loaded || (!isUntouched && model.rows.length > 0);
  }

  /** @param {string} tab */
  show(tab) {
    this.page.change({ tab, part: "" });
  }

  /**
   * Shows a tab, or leaves it if it is shown: the log for the conversation, a report for either.
   * @param {string} tab
   */
  toggle(tab) {
    if (this.current !== tab) this.show(tab);
    else if (tab === "log") this.show("conversation");
    else this.page.change(this.toTimeline);
  }
}
