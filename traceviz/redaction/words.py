"""Finds many fixed words in one pass.

It uses RE2, which has wheels for more platforms than the quick Aho-Corasick libraries do.
"""

from collections.abc import Iterator, Sequence

import re2

# RE2 takes only what it needs of this. The default would refuse a few thousand secrets.
_MOST_MEMORY = 1 << 30
# Of a longer word only so much is in the pattern: its automaton can grow with the square of that.
_PREFIX_BYTES = 256
_MOST_OVERLAPS = 256


def _options() -> re2.Options:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    options.longest_match = True
    options.max_mem = _MOST_MEMORY
    return options


def _literal(word: bytes) -> bytes:
    return rb"\Q" + word.replace(rb"\E", rb"\E\\E\Q") + rb"\E"


class WordGroups:
    """Tells which groups of words have one in a text."""

    def __init__(self, groups: Sequence[Sequence[bytes]]) -> None:
        self._set = re2.Set.SearchSet(_options())
        for words in groups:
            self._set.Add(b"|".join(map(_literal, words)))
        self._set.Compile()

    def found_in(self, data: bytes) -> list[int] | None:
        """Return their numbers, in no order, or None if there are none."""
        return self._set.Match(data)  # type: ignore[no-any-return]


class WordSearch:
    """Finds where words are. Of those that begin at one place, it gives the longest."""

    def __init__(self, words: Sequence[bytes]) -> None:
        self._words = set(words)
        # The words that begin with each prefix, the longest first.
        self._by_prefix: dict[bytes, list[bytes]] = {}
        for word in sorted(self._words, key=len, reverse=True):
            self._by_prefix.setdefault(word[:_PREFIX_BYTES], []).append(word)
        # Sorted, they share their beginnings in the compiled pattern.
        self._pattern = re2.compile(b"|".join(map(_literal, sorted(self._by_prefix))), _options())
        self._short_lengths = sorted({*map(len, self._by_prefix)}, reverse=True)

    def may_occur_in(self, data: bytes) -> bool:
        """Return False if no word does. The start of a long one is enough for True."""
        return self._pattern.search(data) is not None

    def spans(self, data: bytes) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each word, going on after its end. They must all be short."""
        return (match.span() for match in self._pattern.finditer(data))

    def overlapping_spans(self, data: bytes) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each word, going on after its first byte.

        A long word that repeats itself would take quadratic time, so a long chain of overlaps goes
        on from the middle of each.
        """
        position = reached = overlaps = 0
        while match := self._pattern.search(data, position):
            start, end = match.span()
            position = start + 1
            if end - start == _PREFIX_BYTES and not (end := self._end_of_word(data, start)):
                continue
            overlaps, reached = overlaps + 1 if start < reached else 0, end
            yield start, end
            if overlaps > _MOST_OVERLAPS and end - start > _PREFIX_BYTES:
                position = (start + end) // 2

    def _end_of_word(self, data: bytes, start: int) -> int:
        """Return where the longest word ends, at a place that has a long word's prefix; or 0."""
        for word in self._by_prefix[data[start : start + _PREFIX_BYTES]]:
            if data.startswith(word, start):
                return start + len(word)
        ends = (start + length for length in self._short_lengths)
        return next((end for end in ends if data[start:end] in self._words), 0)
