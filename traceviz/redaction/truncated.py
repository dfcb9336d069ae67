"""Finds the start of a known secret, as left when an agent shortens a title or an output."""

import re
from bisect import bisect_left, insort
from collections.abc import Iterator

from traceviz.redaction.redactor import normalize_hits
from traceviz.redaction.registered import RegisteredSecrets, spellings
from traceviz.redaction.rule import Hit

SHORTEST_START = 12
# It keeps the cost of each comparison constant.
_LONGEST_START = 4096
_ELLIPSIS = re.compile(rb" ?[\[(]?(?:\.\.\.|\xe2\x80\xa6)")


class TruncatedSecrets:
    """A set of known secrets, searched for by their first characters."""

    def __init__(self) -> None:
        self._starts = RegisteredSecrets()
        self._sorted: list[bytes] = []

    def add(self, value: str, kind: str) -> None:
        if len(value) > SHORTEST_START:
            self._starts.add(value[:SHORTEST_START], kind)
            for form in spellings(value):
                if not self._is_prefix(encoded := form.encode(errors="surrogatepass")):
                    insort(self._sorted, encoded)

    def may_change(self, encoded: bytes) -> bool:
        return self._starts.occur_in_json(encoded)

    def find(self, text: str) -> list[Hit]:
        """Return the starts of secrets that end at an ellipsis or with the text."""
        if not self._sorted:
            return []
        data = text.encode(errors="surrogatepass")
        starts = self._starts.find(data)
        return normalize_hits(list(self._extended(starts, data)), data) if starts else []

    def _extended(self, starts: list[Hit], data: bytes) -> Iterator[Hit]:
        cuts = [*(cut.start() for cut in _ELLIPSIS.finditer(data)), len(data)]
        for kind, start, end in starts:
            cut = cuts[bisect_left(cuts, end)]
            if cut - start <= _LONGEST_START and self._is_prefix(kept := data[start:cut].rstrip()):
                yield Hit(kind, start, start + len(kept))

    def _is_prefix(self, start: bytes) -> bool:
        place = bisect_left(self._sorted, start)
        return place < len(self._sorted) and self._sorted[place].startswith(start)
