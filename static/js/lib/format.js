// Formats numbers, durations and times for display.

export const NOT_RECORDED = "not recorded";

const NUMBER = new Intl.NumberFormat("en");
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const DAY = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });
const FULL_DAY = new Intl.DateTimeFormat("en", { dateStyle: "full" });
/** @param {number} number */
const pad = (number) => String(number).padStart(2, "0");

/** @param {number | null} value */
export function number(value) {
  return value === null ? NOT_RECORDED : NUMBER.format(value);
}

/**
 * @param {number} count
 * @param {string} noun
 * @param {string} [nouns]
 */
export function plural(count, noun, nouns = `${noun}s`) {
  return `${number(count)} ${count === 1 ? noun : nouns}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  const share = (100 * part) / whole;
  return share > 0 && share < 1 ? "<1%" : `${Math.round(share)}%`;
}

/** @param {number | null} ms */
export function duration(ms) {
  if (ms === null) return NOT_RECORDED;
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 59950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return `${number(Math.floor(minutes / 60))} h ${minutes % 60} min`;
}

/** @param {number} ms */
export function clock(ms) {
  const date = new Date(ms);
  return `${pad(date.getHours())}:${pad(date.getMinutes())}:${pad(date.getSeconds())}`;
}

/**
 * Formats a time of today by the clock alone, and any other with its day.
 * @param {number} ms
 */
export function recentTime(ms) {
  if (new Date(ms).toDateString() === new Date().toDateString()) return clock(ms);
  return dayAndClock(ms);
}

/** @param {number} ms */
export function dayAndClock(ms) {
  return `${DAY.format(ms)} ${clock(ms).slice(0, 5)}`;
}

/**
 * Formats a local day as the overview does, such as 2026-01-27.
 * @param {number} ms
 */
export function day(ms) {
  const date = new Date(ms);
  return `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`;
}

/** @param {number} ms */
export function fullDay(ms) {
  return FULL_DAY.format(ms);
}

/**
 * @param {number} first
 * @param {number} second
 */
export function isSameDay(first, second) {
  return new Date(first).setHours(0, 0, 0, 0) === new Date(second).setHours(0, 0, 0, 0);
}

/** @param {number} ms */
export function elapsed(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  return `+${Math.floor(minutes / 60)}:${pad(minutes % 60)}:${pad(seconds % 60)}`;
}

/** @param {number} ms */
export function dateAndTime(ms) {
  return DATE.format(ms);
}

/** @param {unknown} error */
export function errorMessage(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {...string | false | 0 | null} parts */
export function join(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/**
 * Formats dollars. `~` marks an estimate, and `+` one that leaves out tokens with no price.
 * @param {number} usd
 * @param {boolean} isEstimate
 * @param {number} unpricedTokens
 */
export function cost(usd, isEstimate, unpricedTokens) {
  const digits = usd > 0 && usd < 0.01 ? 4 : 2;
  const amount = (usd && Math.max(usd, 0.0001)).toLocaleString("en-US", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  return `${isEstimate ? "~" : ""}$${amount}${unpricedTokens ? "+" : ""}`;
}
