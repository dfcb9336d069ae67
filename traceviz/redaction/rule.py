"""Defines a redaction rule, and the index that picks the rules worth running on a text.

RE2 keeps every search linear. Rules work on UTF-8 bytes, because it refuses lone surrogates.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import re2

from traceviz.redaction.words import WordGroups

_LOWER_CASE = bytes(range(256)).lower()
_IGNORED = b" \t\"'\\]"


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
    """Compile a pattern on first use, so that text with no keyword costs none."""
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
        groups = [[_squeeze(word.encode()) for word in rule.keywords] for rule in rules]
        self._found_in = WordGroups(groups).found_in

    def occurs_in(self, data: bytes) -> bool:
        return self._found_in(_squeeze(data)) is not None

    def rules_for(self, data: bytes) -> list[Rule]:
        """Return the rules that have a keyword in `data`, in their given order."""
        numbers = self._found_in(_squeeze(data))
        return [self._rules[number] for number in sorted(numbers)] if numbers else []


def _squeeze(data: bytes) -> bytes:
    return data.translate(_LOWER_CASE, _IGNORED)
