"""Shows text as it was before it was escaped, and before a tool put prefixes on its lines.

So a rule is written once, and still holds in JSON inside JSON, or in the output of `grep -n`.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable

from traceviz.redaction.rule import Hit

Finder = Callable[[bytes], Iterable[Hit]]

_ESCAPE = re.compile(
    rb"""\\\\{0,15}(?:[nrt"'/]|u00[2-7][0-9a-fA-F])|&quot;|&amp;|%(?:2[267F]|3[AD])"""
)
_MARKS = (b"\\", b"&quot;", b"&amp;", b"%2", b"%3")
_MEANINGS = {b"n": b"\n", b"r": b"", b"t": b"\t", b"&quot;": b'"', b"&amp;": b"&"}
_PREFIX = re.compile(
    rb"\n(?: {0,8}\d{1,7}(?:\t|\xe2\x86\x92|[:-](?!\d))[+-]?"  # cat -n, grep -n
    rb"|[\w.-]{0,80}+/[\w./-]{1,160}?"  # grep -r
    rb"(?::\d{1,7}:|-\d{1,7}-|\.[a-z]{1,10}[:-](?:\d{1,7}[:-])?)"
    rb"|[\w.-]{1,80}?(?::\d{1,7}:|\.[a-z]{1,10}-\d{1,7}-)"
    rb"|[+-](?![+-])|[<>] )"  # diff
)


def find_unescaped(data: bytes, find: Finder) -> list[Hit]:
    """Search the text without its escapes, however deep. The hits are places in `data`."""
    if not any(mark in data for mark in _MARKS):
        return list(find(data))
    hits = list(find(_ESCAPE.sub(_unescaped, data)))
    edits = ((*match.span(), len(_unescaped(match))) for match in _ESCAPE.finditer(data))
    return _moved_back(hits, edits) if hits else hits


def find_unprefixed(data: bytes, find: Finder) -> list[Hit]:
    """Search the text without file names, line numbers and diff marks at the start of lines."""
    if b"\n" not in data:
        return list(find(data))
    hits = list(find(_PREFIX.sub(b"\n", b"\n" + data)))
    if hits:
        edits = ((*match.span(), 1) for match in _PREFIX.finditer(b"\n" + data))
        hits = [Hit(kind, start - 1, end - 1) for kind, start, end in _moved_back(hits, edits)]
    return hits


def _unescaped(match: re.Match[bytes]) -> bytes:
    code = match[0].lstrip(b"\\")
    return bytes([int(code[1:], 16)]) if code[0] in b"u%" else _MEANINGS.get(code, code)


def _moved_back(hits: list[Hit], edits: Iterable[tuple[int, int, int]]) -> list[Hit]:
    """Map hits to the text before its edits. An edit is a span, and its replacement's length."""
    places, shifts = [0], [0]
    for start, end, length in edits:
        places.append(start - shifts[-1] + max(length, 1))
        shifts.append(shifts[-1] + end - start - length)

    def original(place: int) -> int:
        return place + shifts[bisect_right(places, place) - 1]

    return [Hit(kind, original(start), original(end)) for kind, start, end in hits]
