"""Shortens a long text to its start, its end, and the place that was searched for."""

import re
from typing import NamedTuple

from traceviz.timeline.folding import fold, span_of

# What can lie between two characters that the page shows side by side.
_COLOURS = r"(?:\x1b\[[0-9;]*[A-Za-z])*+"
_MARKUP = r"(?:\]\([^)\n]*+\)|\n *+\d++[.)] |[\W_])*+"


class Budget(NamedTuple):
    """The most text to show."""

    lines: int
    chars: int


USUAL = Budget(lines=80, chars=10_000)
PROSE = Budget(lines=240, chars=24_000)
WHOLE = Budget(lines=20_000, chars=1_000_000)
AROUND_HIT = Budget(lines=4, chars=400)


class Gap(NamedTuple):
    """The size of a stretch that is left out."""

    lines: int
    chars: int


def fits(text: str, budget: Budget) -> bool:
    return len(text) <= budget.chars and text.count("\n") <= budget.lines


def excerpt(text: str, budget: Budget, find: str = "") -> list[str | Gap]:
    if fits(text, budget):
        return [text]
    each_end = Budget(budget.lines * 3 // 8, budget.chars * 3 // 8)
    kept = [(0, _forward(text, 0, each_end)), (_backward(text, len(text), each_end), len(text))]
    if find and (hit := _first_hit(text, find)):
        kept.append((_backward(text, hit[0], AROUND_HIT), _forward(text, hit[1], AROUND_HIT)))
    pieces: list[str | Gap] = []
    shown_from = shown_to = 0
    for start, stop in sorted(kept):
        if start > shown_to:
            gap = Gap(text.count("\n", shown_to, start), start - shown_to)
            pieces += text[shown_from:shown_to], gap
            shown_from = start
        shown_to = max(shown_to, stop)
    return [*pieces, text[shown_from:shown_to]]


def _first_hit(text: str, find: str) -> tuple[int, int] | None:
    """Find the first match, which may hold colour codes or Markdown."""
    if (folded := fold(find)) in fold(text):
        return span_of(folded, text)
    if "\x1b" in text:
        pattern = _COLOURS.join(map(re.escape, find))
    else:
        pattern = _MARKUP.join(re.findall(r"[^\W_]", find))
    hit = re.search(pattern, text, re.IGNORECASE)
    return hit.span() if hit else None


def _forward(text: str, start: int, budget: Budget) -> int:
    limit = min(len(text), start + budget.chars)
    for _ in range(budget.lines):
        if (start := text.find("\n", start, limit) + 1) == 0:
            return limit
    return start


def _backward(text: str, stop: int, budget: Budget) -> int:
    limit = max(0, stop - budget.chars)
    for _ in range(budget.lines):
        if (stop := text.rfind("\n", limit, stop)) < 0:
            return limit
    return stop + 1
