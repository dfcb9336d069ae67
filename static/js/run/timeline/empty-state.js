// Draws the message that the timeline shows when it has no rows.

import { setText, showEmptyState } from "../../lib/dom.js";
import { isFiltered } from "../view.js";

/** @param {RunPage} page */
export function drawEmptyState(page) {
  const isAbsent = page.missing && !page.model.about;
  page.root.classList.toggle("absent", isAbsent);
  if (isAbsent) setText(page.parts.identifier, page.source.issueId);
  const [heading, hint] = page.layout.rows.length ? [null] : reason(page);
  showEmptyState(page.parts.blank, heading, hint);
}

/**
 * @param {RunPage} page
 * @returns {[heading: string, hint?: string]}
 */
function reason({ model, view, time, missing, isSearching }) {
  if (missing && model.rows.length === 0) {
    return ["No such trace", "It will show here as soon as something is written to it."];
  }
  if (model.about && isSearching) return ["Searching…"];
  if (!model.about?.loaded) return ["Loading…"];
  if (model.about.error) return ["This file cannot be shown", model.about.error];
  if (isFiltered(view)) return ["No events match", "Clear the filters to see the whole run."];
  if (time !== null) return ["Nothing has happened yet", "Play, or step forward."];
  if (model.rows.length > 0) return ["No events yet", "So far there are only runtime lines."];
  return ["No events yet", "They will show here as the agent works."];
}
