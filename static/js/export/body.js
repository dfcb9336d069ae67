// Renders an opened row of an export. The file holds its usual form, less the sections of plain
// text. Those, and the other forms (raw lines, all of a long text, a match in a part that was cut),
// are filled in from the row's texts.

import { cloneTemplate, create, findAll, findRequired } from "../lib/dom.js";
import { findText } from "../lib/find-text.js";
import * as format from "../lib/format.js";
import { required } from "../lib/required.js";
import { excerpt, fits } from "./excerpts.js";

// Control characters, as in traceviz/text.py.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes.
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
/** @type {Record<string, "ins" | "del" | undefined>} */
const DIFF_TAGS = { "+": "ins", "-": "del" };
const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/**
 * @param {Entry} entry
 * @param {BodyOptions} options
 * @param {(section: string) => Promise<string>} textOf
 * @param {ExportIndex["budgets"]} budgets
 */
export async function bodyHtml(entry, options, textOf, budgets) {
  const { raw, whole, find } = options;
  const body = create("div");
  /** @param {HTMLElement} section */
  const plainTextOf = async (section) =>
    (await textOf(required(section.dataset.section))).replace(CONTROL, "").trimEnd();
  /** @param {HTMLElement} element */
  const lacksMatch = (element) =>
    find &&
    ![...element.querySelectorAll(".content")].some((box) => includesText(box.textContent, find));
  /** @param {string} html */
  const show = async (html) => {
    body.innerHTML = html;
    for (const section of findAll(body, "section[data-section]:not(:has(> .content))")) {
      fill(section, await plainTextOf(section), { ...options, find: "" }, budgets);
    }
  };
  await show(entry.bodyHtml);
  if (raw) {
    body.replaceChildren(
      fromTemplate("section"),
      ...body.querySelectorAll(".still-running, .footer"),
    );
  } else if (entry.wholeHtml && (whole || lacksMatch(body))) {
    await show(entry.wholeHtml);
  }
  for (const section of raw || whole || find ? findAll(body, "section:has(> .cut)") : []) {
    const text = await plainTextOf(section);
    const hidesMatch = lacksMatch(section) && includesText(text, find);
    if (raw || hidesMatch || (whole && !section.matches(".markdown"))) {
      fill(section, text, options, budgets);
    }
  }
  if (find) findRequired(body, ".footer").before(fromTemplate(".hidden-match"));
  // The parser drops a newline that opens a `pre`, and writing HTML does not put it back.
  for (const box of body.querySelectorAll("pre.content")) box.prepend("\n");
  return body.innerHTML;
}

/**
 * Replaces what a section shows with its plain text, cut to the budget.
 * @param {HTMLElement} section
 * @param {string} text
 * @param {BodyOptions} options
 * @param {ExportIndex["budgets"]} budgets
 */
function fill(section, text, { whole, find }, budgets) {
  const pieces = excerpt(text, whole ? budgets.whole : budgets.usual, find, budgets.aroundHit);
  const more = whole ? null : fits(text, budgets.whole) ? "Show all" : "Show more";
  /** @param {string | Extent} piece */
  const draw = (piece) =>
    typeof piece === "string" ? plainText(piece, section) : cutNotice(piece, more);
  section.replaceChildren(findRequired(section, ".caption"), ...pieces.map(draw));
}

/**
 * @param {string} text
 * @param {string} find
 */
function includesText(text, find) {
  return findText(text, find, 1).length > 0;
}

/** @param {string} selector */
function fromTemplate(selector) {
  return findRequired(cloneTemplate("body-templates"), selector);
}

/**
 * @param {string} text
 * @param {HTMLElement} section
 */
function plainText(text, section) {
  const box = fromTemplate(".content");
  if (!section.matches(".diff")) box.append(text);
  else for (const line of diffLines(text)) box.append(line);
  return box;
}

/**
 * Yields a diff's lines, numbered from each hunk's header as in traceviz/render/diffs.py.
 * @param {string} text
 */
function* diffLines(text) {
  /** @type {number[] | undefined} */
  let next;
  for (const line of text.replace(/\n$/, "").split("\n")) {
    if (line.startsWith("@@")) {
      next = HUNK_HEADER.exec(line)?.slice(1).map(Number);
      yield create("span", "skip", `${line === "@@" ? "⋯" : line}\n`);
      continue;
    }
    const element = create(DIFF_TAGS[line[0]] ?? "span", "", `${line}\n`);
    if (next) {
      element.dataset.old = line[0] === "+" ? "" : String(next[0]++);
      element.dataset.new = line[0] === "-" ? "" : String(next[1]++);
    }
    yield element;
  }
}

/**
 * @param {Extent} extent
 * @param {string | null} more
 */
function cutNotice({ lines, chars }, more) {
  const element = fromTemplate(".cut");
  const amount = lines > 1 ? format.plural(lines, "line") : format.plural(chars, "character");
  required(element.firstChild).textContent = `${amount} not shown `;
  const button = findRequired(element, '[data-action="whole"]');
  if (more) button.textContent = more;
  else button.remove();
  return element;
}
