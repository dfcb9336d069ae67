"""Defines a redaction rule, and the index that picks the rules worth running on a text.

RE2 keeps every search linear. Rules work on UTF-8 bytes, because it refuses lone surrogates.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

_LOWER_CASE = bytes(range(256)).lower()
_IGNORED = b" \t\"'\\]"
# The search returns every occurrence, so long text is searched in slices to bound that list.
_SLICE_BYTES = 1 << 16


class Hit(NamedTuple):
    """A secret's kind, and its place as a slice."""

    kind: str
    start: int
    end: int


class Rule(NamedTuple):
    """One way to find secrets. `find` runs only on text that holds one of the `keywords`."""

    keywords: tuple[str, ...]
    find: Callable[[bytes], Iterator[Hit]]


@cache
def compiled(pattern: str) -> Any:
    """Compile a pattern on first use, so that text with no keyword never loads RE2."""
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    return re2.compile(pattern.encode(), options)


def pattern_rule(
    kind: str, keywords: str, pattern: str, accept: Callable[[bytes], bool] = bool
) -> Rule:
    """Make a rule whose secret is the one group that matched. Spaces separate the keywords."""

    def find(data: bytes) -> Iterator[Hit]:
        for match in compiled(pattern).finditer(data):
            if accept(match.group(group := match.lastindex)):
                yield Hit(kind, *match.span(group))

    return Rule(tuple(keywords.split()), find)


class KeywordIndex:
    """Finds in one quick pass which rules could match, so that most text meets no pattern.

    It ignores case, spaces, quotes and backslashes. So `token=` also stands for `TOKEN =` and
    `["token"] =`, and a keyword is seen in a JSON-encoded line just as in the string it holds.
    """

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._owners = [number for number, rule in enumerate(rules) for _ in rule.keywords]
        words = [_squeeze(word.encode()) for rule in rules for word in rule.keywords]
        self._longest = max(map(len, words))
        automaton = BytesAhoCorasick(words, implementation=Implementation.DFA)
        self._search = automaton.find_matches_as_indexes

    def occurs_in(self, data: bytes) -> bool:
        if len(data) > _SLICE_BYTES:
            return bool(self.rules_for(data))
        return bool(self._search(_squeeze(data)))

    def rules_for(self, data: bytes) -> list[Rule]:
        """Return the rules that have a keyword in `data`, in their given order."""
        squeezed = _squeeze(data)
        numbers: set[int] = set()
        for start in range(0, len(squeezed), _SLICE_BYTES):
            piece = squeezed[start : start + _SLICE_BYTES + self._longest]
            for word, _, _ in self._search(piece, overlapping=True):
                numbers.add(self._owners[word])
        return [self._rules[number] for number in sorted(numbers)]


def _squeeze(data: bytes) -> bytes:
    return data.translate(_LOWER_CASE, _IGNORED)
