"""Finds what the user asks to have removed: plain texts, and regular expressions."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import re2

from traceviz.errors import TracevizError
from traceviz.redaction.redactor import PLACEHOLDER
from traceviz.redaction.registered import spellings
from traceviz.redaction.rule import Hit

MAX_PATTERN_CHARS = 10_000


class BadPattern(TracevizError, ValueError):
    """A text or pattern cannot be searched for."""


class CustomPatterns:
    """The user's texts, found in any letter case, and patterns. RE2 keeps each search linear."""

    def __init__(self, texts: Iterable[str], patterns: Iterable[str]) -> None:
        self._searches = [_compile(text, is_literal=True) for text in texts]
        self._searches += [_compile(pattern, is_literal=False) for pattern in patterns]

    def __bool__(self) -> bool:
        return bool(self._searches)

    def find(self, data: bytes) -> Iterator[Hit]:
        """Yield the matches between placeholders, since one that ran into them is ignored."""
        start = 0
        for number, stretch in enumerate(re.split(f"({PLACEHOLDER})".encode(), data)):
            for search in () if number % 2 else self._searches:
                for match in search.finditer(stretch):
                    if match.end() > match.start():
                        yield Hit("custom", start + match.start(), start + match.end())
            start += len(stretch)


def _compile(text: str, *, is_literal: bool) -> Any:
    if is_literal and not text.strip():
        raise BadPattern("a text to redact cannot be blank")
    if len(text) > MAX_PATTERN_CHARS:
        raise BadPattern(f"a text or pattern to redact may have {MAX_PATTERN_CHARS:,} characters")
    forms = sorted(spellings(text), key=len, reverse=True) if is_literal else [text]
    try:
        # Under an ASCII locale, the other bytes of an argument arrive as surrogates.
        encoded = [form.encode(errors="surrogateescape") for form in forms]
    except UnicodeEncodeError:
        raise BadPattern("a text or pattern to redact holds half a character") from None
    pattern = b"(?i)" + b"|".join(map(re2.escape, encoded)) if is_literal else b"(?m)" + encoded[0]
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").replace("(?m)", "")
        raise BadPattern(
            f"not a valid pattern ({cause[:200]}); the syntax is RE2's, which has no lookaround"
        ) from None
