// Draws the run's name, status and totals, and a banner for what could not be read.

import { copyText } from "../../lib/clipboard.js";
import { create, findRequired, setAttribute, setText } from "../../lib/dom.js";
import * as format from "../../lib/format.js";
import { setPageName } from "../../lib/tab-title.js";
import { addressOf } from "../view.js";

const WAITING = {
  question: "waiting for your answer",
  plan: "waiting for you to approve a plan",
  permission: "waiting for your permission",
};
// Enough of a session's id to tell it by, as its own header shows it.
const UUID_START = /^([0-9a-f]{8})-[0-9a-f-]{27}$/;

/**
 * @param {RunPage} page
 * @param {About} about
 */
export function drawHeader(page, about) {
  const { parts } = page;
  const { stats, loaded, progress, notes } = about;
  setText(parts.identifier, stats.identifier);
  setText(parts.title, stats.title ?? "");
  setAttribute(parts.title, "title", stats.title);
  drawOrigin(page, stats);
  drawResume(page, stats);
  parts.simulated.hidden = !stats.issueId.startsWith("simulated-");
  setPageName(stats.identifier);

  const status = statusOf(page, about);
  const waitingFor = status === "running" && stats.waitingFor;
  const silence = (status === "running" && !waitingFor && page.source.silence) || null;
  const shown = silence ? "silent" : status;
  setText(parts.status, waitingFor ? WAITING[waitingFor] : shown);
  setAttribute(parts.status, "data-status", waitingFor ? "waiting" : shown);
  drawSilence(page, silence);
  parts.progress.hidden = loaded;
  parts.progress.value = progress;

  drawFigures(page, stats);
  parts.notes.hidden = notes.length === 0;
  setText(parts.notes, ["This is an export.", ...notes].join(" "));
  drawLosses(page, about);
}

/**
 * Says when, where and by whom it was run, and which run it came from. An export has no other run to link to.
 * @param {RunPage} page
 * @param {Stats} stats
 */
function drawOrigin({ parts: { origin, fork }, model: run }, stats) {
  const { agent, model, project, workspace, branch, forkedFrom } = stats;
  const rest = format.join(branch && `branch ${branch}`, agent, model);
  const day = run.timed && run.rows.length > 0 && format.day(run.start);
  const text = format.join(day, project, rest);
  setText(origin, format.join(day, project?.replace(/^.*[/\\](?=.)/, "") ?? null, rest));
  setAttribute(origin, "title", format.join(text, workspace !== project && `in ${workspace}`));
  fork.hidden = !forkedFrom;
  if (!forkedFrom) return;
  const { prefix } = fork.dataset;
  setText(fork, `Continues ${forkedFrom.replace(UUID_START, "$1")}`);
  setAttribute(fork, "title", `Forked or continued from ${forkedFrom}`);
  setAttribute(fork, "href", prefix ? prefix + encodeURIComponent(forkedFrom) : null);
}

/**
 * Says since when the run is silent, and on which call. It replaces the origin, so nothing moves.
 * @param {RunPage} page
 * @param {Silence | null} silence
 */
function drawSilence({ parts, view }, silence) {
  if (!parts.silence) return;
  parts.silence.hidden = !silence;
  parts.origin.hidden = Boolean(silence);
  if (!silence) return;
  const [words, link] = parts.silence.children;
  const { since, awaitedHtml, eventId } = silence;
  setText(words, `Silent since ${format.recentTime(Date.parse(since))}, waiting on`);
  if (link.innerHTML !== awaitedHtml) link.innerHTML = awaitedHtml;
  setAttribute(link, "href", eventId && addressOf({ ...view, tab: "log", event: eventId }));
  setAttribute(link, "title", link.textContent);
}

/**
 * Shows the command that resumes the run, on a button that copies it with the `cd` before it.
 * @param {RunPage} page
 * @param {Stats} stats
 */
function drawResume(page, { resumeCommand: command }) {
  const { resume } = page.parts;
  if (!resume) return;
  resume.hidden = !command;
  if (!command) return;
  setText(resume, command.replace(/^cd .* && /, ""));
  setAttribute(resume, "title", `Copy the command that resumes this session:\n${command}`);
  resume.onclick = () =>
    page.attempt(async () => {
      await copyText(command);
      page.toast("Command copied");
    });
}

/**
 * @param {RunPage} page
 * @param {About} about
 */
function statusOf({ missing, time }, about) {
  if (missing) return "deleted";
  if (time !== null) return "replay";
  if (!about.loaded) return "reading";
  return about.error ? "unreadable" : (about.stats.outcome ?? about.stats.status);
}

/**
 * @param {RunPage} page
 * @param {Stats} stats
 */
function drawFigures({ model, parts, totals, time, root }, stats) {
  /**
   * @param {string} name
   * @param {string | null} text
   * @param {string | false | null} [detail]
   */
  const figure = (name, text, detail = null) => {
    const element = findRequired(root, `[data-figure="${name}"]`);
    element.hidden = text === null;
    setText(element.querySelector("b"), text ?? "");
    setAttribute(element, "title", detail || null);
    return element;
  };
  const now = time === null;
  const duration = now ? stats.durationMs : time - model.start;
  figure(
    "duration",
    format.duration(model.timed ? duration : null),
    model.timed && `Began ${format.dateAndTime(model.start)}`,
  );
  figure("turns", format.number(totals.turns));
  const noTokensYet = stats.tokenUsage.totalTokens === null ? null : 0;
  figure(
    "tokens",
    format.number(totals.run.tokens ?? noTokensYet),
    now && tokenDetail(stats.tokenUsage),
  );
  figure("calls", format.number(totals.run.calls));
  const errorKinds = errorDetail(totals.errors);
  const errors = figure("errors", format.number(totals.run.errors), errorKinds);
  setText(parts.errorKinds, errorKinds);
  errors.classList.toggle("bad", totals.run.errors > 0);
  figure("cost", now ? cost(stats) : null, costDetail(stats));
}

/** @param {TokenUsage} usage */
function tokenDetail(usage) {
  return format.join(
    `Input ${format.number(usage.inputTokens)}`,
    `of it read from cache ${format.number(usage.cachedReadTokens)}`,
    `output ${format.number(usage.outputTokens)}`,
  );
}

/**
 * Lists the errors by kind. A single kind gets no count, since the figure beside it has it.
 * @param {Map<string, number>} errors
 */
function errorDetail(errors) {
  const kinds = [...errors].map(([kind, count]) => format.plural(count, kind));
  return kinds.length === 1 ? kinds[0].replace(/^\S+ /, "") : format.join(...kinds);
}

/** @param {Stats} stats */
export function cost({ cost: recorded, costUsd, costIsEstimate, unpricedTokens }) {
  if (recorded && (costUsd === null || costUsd === recorded.amount || !isInDollars(recorded))) {
    const { amount, currency } = recorded;
    return `${amount.toFixed(amount < 1 ? 3 : 2)} ${currency ?? ""}`;
  }
  if (costUsd === null) return unpricedTokens ? "no price" : null;
  return format.cost(costUsd, costIsEstimate, unpricedTokens);
}

/** @param {Cost} recorded */
function isInDollars({ currency }) {
  return currency?.toUpperCase() === "USD";
}

/** @param {Stats} stats */
export function costDetail({ cost: recorded, costIsEstimate, unpricedTokens }) {
  if (recorded && !isInDollars(recorded)) return "As the agent recorded it";
  return format.join(
    costIsEstimate && "An estimate, at list prices or your own",
    unpricedTokens > 0 && `No price for ${format.plural(unpricedTokens, "token")}`,
  );
}

/**
 * @param {RunPage} page
 * @param {About} about
 */
function drawLosses({ model, missing, parts: { losses } }, about) {
  const { stats, problems, damage, unfinishedLine, error } = about;
  const summary = format.join(
    missing && "This trace was deleted. These are the rows that were last read",
    error && model.rows.length > 0 && `The file ${error}`,
    stats.unreadableLines > 0 &&
      !error &&
      `${format.plural(stats.unreadableLines, "unreadable line")} skipped, first at ${problems[0]}`,
    unfinishedLine && stats.status !== "running" && `Line ${unfinishedLine} is cut off`,
    damage && `Not all could be read: ${damage}`,
  );
  const [heading, list] = losses.children;
  losses.hidden = !summary;
  if (heading.textContent === summary) return;
  heading.textContent = summary;
  const unlisted = stats.unreadableLines - problems.length;
  const lines = unlisted > 0 ? [...problems, `and ${format.number(unlisted)} more`] : problems;
  list.replaceChildren(...lines.map((line) => create("li", "", line)));
  losses.classList.toggle("plain", lines.length < 2);
}
