// Maps keys to commands. templates/help.html lists them.

import { hasModifier, targetOf } from "../../lib/dom.js";

/** @typedef {import("./commands.js").Command} Command */

/** @type {Record<string, Command | undefined>} */
const KEYS = {
  j: "nextRow",
  k: "previousRow",
  ArrowDown: "nextRow",
  ArrowUp: "previousRow",
  ArrowLeft: "collapse",
  ArrowRight: "expand",
  Enter: "open",
  " ": "open",
  l: "log",
  d: "changes",
  x: "context",
  c: "foldAll",
  r: "raw",
  e: "nextError",
  E: "previousError",
  f: "nextFinding",
  F: "previousFinding",
  t: "nextTurn",
  T: "previousTurn",
  g: "first",
  G: "last",
  Home: "first",
  End: "last",
  "/": "search",
  n: "nextHit",
  N: "previousHit",
  "[": "narrowFrom",
  "]": "narrowTo",
  p: "playOrPause",
  ".": "stepForward",
  ",": "stepBack",
  Escape: "escape",
  "?": "help",
};

// In a report, these scroll it or are left to the browser. The rest lead out of it as usual.
/** @type {Record<string, Command | null>} */
const REPORT_KEYS = {
  j: "scrollDown",
  k: "scrollUp",
  ArrowDown: "scrollDown",
  ArrowUp: "scrollUp",
  g: "scrollToStart",
  G: "scrollToEnd",
  Home: "scrollToStart",
  End: "scrollToEnd",
  ArrowLeft: null,
  ArrowRight: null,
  Enter: null,
  " ": null,
  c: null,
  r: null,
  "[": null,
  "]": null,
};

// Keys on the replay's slider, whose own step would be a millisecond.
/** @type {Record<string, Command>} */
const SCRUB_KEYS = { ArrowLeft: "stepBack", ArrowRight: "stepForward" };

/**
 * @param {KeyboardEvent} event
 * @param {RunPage} page
 */
export function commandFor(event, { parts, reports }) {
  const [key, target] = [event.key, targetOf(event)];
  if (hasModifier(event)) return null;
  if (parts.help.open) return key === "?" ? "help" : null;
  if (parts.exportDialog?.open) return null;
  if (key === "Escape") return KEYS[key];
  if (target === parts.query) return null;
  if (target === parts.scrub && key in SCRUB_KEYS) return SCRUB_KEYS[key];
  if (key.length > 1 && target.closest("select, input, aside")) return null;
  if (key === "Enter" && target.closest("button, a, summary")) return null;
  if (key === " " && !target.matches(".head")) return null;
  if (target.matches("select")) return null;
  return reports.isShown && key in REPORT_KEYS ? REPORT_KEYS[key] : KEYS[key];
}
