"""Finds many fixed words in one pass.

It uses RE2, which has wheels for more platforms than the quick Aho-Corasick libraries do.
"""

from collections.abc import Iterator, Sequence

import re2

# RE2 takes only what it needs of this. The default would refuse a few thousand secrets.
_MOST_MEMORY = 1 << 30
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
        # Sorted, they share their beginnings in the compiled pattern.
        self._pattern = re2.compile(b"|".join(map(_literal, sorted(set(words)))), _options())

    def occurs_in(self, data: bytes) -> bool:
        return self._pattern.search(data) is not None

    def spans(self, data: bytes) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each word, going on after its end."""
        return (match.span() for match in self._pattern.finditer(data))

    def overlapping_spans(self, data: bytes) -> Iterator[tuple[int, int]]:
        """Yield the same, going on after its first byte.

        A long word that repeats itself would take quadratic time, so a long chain of overlaps goes
        on from the middle of each.
        """
        position = end = overlaps = 0
        while match := self._pattern.search(data, position):
            overlaps = overlaps + 1 if match.start() < end else 0
            start, end = match.span()
            yield start, end
            is_slow = overlaps > _MOST_OVERLAPS and end - start > _MOST_OVERLAPS
            position = (start + end) // 2 if is_slow else start + 1
