// Finds a searched text in any letter case, as traceviz/timeline/folding.py does.

// A stretch of ASCII, which folds letter for letter, or else one character with its accents.
const PIECE = /\p{ASCII}{1,256}(?!\p{M})|\P{M}\p{M}*|\p{M}+/gu;
const NOT_ASCII = /\P{ASCII}/u;

/**
 * Returns the text without case, and with accents composed.
 * @param {string} text
 */
export function fold(text) {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  const caseless = text.normalize("NFD").toLowerCase().toUpperCase().toLowerCase();
  return caseless.replaceAll("ς", "σ").replaceAll("i\u0307", "i").normalize("NFC");
}

/**
 * Returns where the first matches start and stop. A space matches any white space, and a query
 * that is spelt in Markdown matches the words that it is drawn as.
 * @param {string} text
 * @param {string} query
 * @param {number} limit
 */
export function findText(text, query, limit) {
  const folded = fold(text);
  const drawn = query.replace(/\]\([^)]*\)?|^(?:#+|[->]|\d+\.) |[*`[]|~~|\b_+|_+\b/g, "");
  for (const wanted of drawn.trim() ? [query, drawn] : [query]) {
    const escaped = fold(wanted).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    const pattern = new RegExp(wanted.trim() ? escaped.replace(/\s+/g, "\\s+") : escaped, "g");
    const spans = [];
    for (const match of folded.matchAll(pattern)) {
      if (spans.push([match.index, match.index + match[0].length]) >= limit) break;
    }
    if (spans.length) return NOT_ASCII.test(text) ? unfolded(spans, text) : spans;
  }
  return [];
}

/**
 * Moves spans of the folded text, which are in order, to their places in the text itself.
 * @param {number[][]} spans
 * @param {string} text
 */
function unfolded(spans, text) {
  const edges = spans.flat();
  let [next, from] = [0, 0];
  for (const { 0: piece, index } of text.matchAll(PIECE)) {
    const to = from + fold(piece).length;
    for (; next < edges.length && edges[next] < to + (next % 2); next++) {
      const inside = NOT_ASCII.test(piece) ? (next % 2) * piece.length : edges[next] - from;
      edges[next] = index + inside;
    }
    if (next === edges.length) break;
    from = to;
  }
  return spans.map((_, number) => edges.slice(2 * number, 2 * number + 2));
}
