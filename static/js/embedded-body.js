// An opened row of an exported page. The file holds its usual form. The other forms (raw lines,
// all of a long text, a match in a part that was cut) are that one, refilled with plain text.

import { create } from "./dom.js";
import { excerpt, fits } from "./excerpts.js";
import * as format from "./format.js";

// As in traceviz/text.py.
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const DIFF_TAGS = { "+": "ins", "-": "del" };

export async function bodyHtml(entry, { raw, whole, find }, textOf, budgets) {
  if (!raw && !whole && !find) return entry.bodyHtml;
  const body = create("div");
  body.innerHTML = entry.bodyHtml;
  const lacksMatch = (element) =>
    find && ![...element.querySelectorAll(".content")].some((box) => holds(box.textContent, find));
  if (raw) {
    body.replaceChildren(shell("section"), ...body.querySelectorAll(".meanwhile, .footer"));
  } else if (entry.wholeHtml && (whole || lacksMatch(body))) {
    body.innerHTML = entry.wholeHtml;
  }
  for (const section of body.querySelectorAll("section:has(> .cut)")) {
    const text = (await textOf(section.dataset.section)).replace(CONTROL, "").trimEnd();
    const hidesMatch = lacksMatch(section) && holds(text, find);
    if (!(raw || hidesMatch || (whole && !section.matches(".markdown")))) continue;
    const pieces = excerpt(text, whole ? budgets.whole : budgets.usual, find, budgets.aroundHit);
    const more = whole ? null : fits(text, budgets.whole) ? "Show all" : "Show more";
    const draw = (piece) => (typeof piece === "string" ? plain(piece, section) : cut(piece, more));
    section.replaceChildren(section.querySelector(".caption"), ...pieces.map(draw));
  }
  if (find) body.querySelector(".footer").before(shell(".unmarked"));
  // The parser drops a newline that opens a `pre`, and writing HTML does not put it back.
  for (const box of body.querySelectorAll("pre.content")) box.prepend("\n");
  return body.innerHTML;
}

function holds(text, find) {
  return text.toLowerCase().includes(find.toLowerCase());
}

function shell(selector) {
  return document.getElementById("body-shells").content.querySelector(selector).cloneNode(true);
}

function plain(text, section) {
  const box = shell(".content");
  if (!section.matches(".diff")) box.append(text);
  else for (const line of text.replace(/\n$/, "").split("\n")) box.append(diffLine(line));
  return box;
}

function diffLine(line) {
  if (line === "@@") return create("span", "skip", "⋯\n");
  return create(DIFF_TAGS[line[0]] ?? "span", "", `${line}\n`);
}

function cut({ lines, chars }, more) {
  const element = shell(".cut");
  const amount = lines > 1 ? format.plural(lines, "line") : format.plural(chars, "character");
  element.firstChild.textContent = `${amount} not shown `;
  const button = element.querySelector('[data-action="whole"]');
  if (more) button.textContent = more;
  else button.remove();
  return element;
}
