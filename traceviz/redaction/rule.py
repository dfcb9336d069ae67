"""What a rule is. Its pattern is compiled on first use, and RE2 keeps every search linear.

Rules work on UTF-8 bytes, because RE2 refuses a string that holds a lone surrogate.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple


class Hit(NamedTuple):
    """A secret's kind, and its place as a slice."""

    kind: str
    start: int
    end: int


class Rule(NamedTuple):
    """`find` runs only on text that holds one of the `keywords`."""

    keywords: tuple[str, ...]
    find: Callable[[bytes], Iterator[Hit]]


@cache
def compiled(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    return re2.compile(pattern.encode(), options)


def pattern_rule(
    kind: str, keywords: str, pattern: str, accept: Callable[[bytes], bool] = bool
) -> Rule:
    """A rule whose secret is the one group that matched. Spaces separate the keywords."""

    def find(data: bytes) -> Iterator[Hit]:
        for match in compiled(pattern).finditer(data):
            if accept(match.group(group := match.lastindex)):
                yield Hit(kind, *match.span(group))

    return Rule(tuple(keywords.split()), find)
