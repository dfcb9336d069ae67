"""Case folding for a search, in any script, and the way back to the text as it was written."""

import re
import unicodedata
from bisect import bisect_left, bisect_right

_ASCII = bytes(range(128))
# Only these accents can join an ASCII letter.
_ACCENT_OR_DOTLESS_I = re.compile("[\u0300-\u036f\u0131]")


def fold(text: str) -> str:
    """Return the text without case, and with accents composed. The four Turkish i's are one."""
    folded = unicodedata.normalize("NFD", text).casefold()
    return unicodedata.normalize("NFC", folded.replace("i\u0307", "i").replace("\u0131", "i"))


def needs_folding(data: bytes) -> bool:
    """Return whether `fold` may do more to this UTF-8 than `bytes.lower`, which is far quicker."""
    if data.isascii():
        return False
    others = data.translate(None, _ASCII).decode(errors="replace")
    if others.casefold() != others or not unicodedata.is_normalized("NFC", others):
        return True
    return _ACCENT_OR_DOTLESS_I.search(others) is not None


def span_of(folded: str, text: str) -> tuple[int, int]:
    """Return where, in a text that holds it, the first match of a folded query lies."""
    data = text.encode()
    if (at := data.lower().find(folded.encode())) >= 0:
        start = len(data[:at].decode())
        return start, start + len(folded)
    at = fold(text).find(folded)

    def folded_length(stop: int) -> int:
        return len(fold(text[:stop]))

    stops = range(len(text) + 1)
    start = bisect_right(stops, at, key=folded_length) - 1
    stop = bisect_left(stops, at + len(folded), start, key=folded_length)
    while stop < len(text) and folded_length(stop + 1) == folded_length(stop):
        stop += 1  # An accent of the last letter.
    return start, stop
