"""Cuts a line around a match out of a passage, in the passage's own letter case."""

import re

from traceviz.history.search.part import BEFORE_FOLDED, FIELD_END
from traceviz.text import printable
from traceviz.timeline.folding import span_of

# In characters: the text before the match, the match itself, and the text after.
_BEFORE, _MOST_MATCHED, _AFTER = 40, 200, 90
_SPACE = re.compile(r"\s+")


def snippet_of(passage: bytes, folded: str) -> tuple[str, tuple[int, int]]:
    """Return one safe line from a passage that holds the query, and where in it the match is."""
    needle = folded.encode()
    field = next(it for it in passage.split(FIELD_END) if needle in it.lower())
    text = field.partition(BEFORE_FOLDED)[0].decode()
    start, stop = span_of(folded, text)
    stop = min(stop, start + _MOST_MATCHED)
    # Indentation shrinks to a space, so more is taken than is shown.
    first, last = max(0, start - 4 * _BEFORE), stop + 4 * _AFTER
    before, after = _flat(text[first:start]).lstrip(), _flat(text[stop:last]).rstrip()
    if first or len(before) > _BEFORE:
        before = f"…{before[-_BEFORE:].lstrip()}"
    if last < len(text) or len(after) > _AFTER:
        after = f"{after[:_AFTER].rstrip()}…"
    matched = _flat(text[start:stop])
    return before + matched + after, (len(before), len(before) + len(matched))


def _flat(text: str) -> str:
    return _SPACE.sub(" ", printable(text.replace("\r", " ")))
