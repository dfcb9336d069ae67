"""What the user asks to have removed: plain texts, and regular expressions."""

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
    pass


class CustomPatterns:
    """A text is found in any letter case. RE2 keeps every search linear, whatever the pattern."""

    def __init__(self, texts: Iterable[str], patterns: Iterable[str]) -> None:
        self._searches = [_literal(text) for text in texts] + list(map(_compiled, patterns))

    def __bool__(self) -> bool:
        return bool(self._searches)

    def find(self, data: bytes) -> Iterator[Hit]:
        """A match that ran into a placeholder would be ignored, so each stretch is searched."""
        start = 0
        for number, stretch in enumerate(re.split(f"({PLACEHOLDER})".encode(), data)):
            for search in () if number % 2 else self._searches:
                for match in search.finditer(stretch):
                    if match.end() > match.start():
                        yield Hit("custom", start + match.start(), start + match.end())
            start += len(stretch)


def _literal(text: str) -> Any:
    if not text.strip():
        raise BadPattern("a text to redact cannot be blank")
    _check_length(text)
    forms = sorted(spellings(text), key=len, reverse=True)
    return _compile(b"(?i)" + b"|".join(re2.escape(_encoded(form)) for form in forms))


def _compiled(pattern: str) -> Any:
    _check_length(pattern)
    return _compile(b"(?m)" + _encoded(pattern))


def _check_length(text: str) -> None:
    if len(text) > MAX_PATTERN_CHARS:
        raise BadPattern(f"a text or pattern to redact may have {MAX_PATTERN_CHARS:,} characters")


def _encoded(text: str) -> bytes:
    """Under an ASCII locale, the other bytes of an argument arrive as surrogates."""
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        raise BadPattern("a text or pattern to redact holds half a character") from None


def _compile(pattern: bytes) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").replace("(?m)", "")
        raise BadPattern(
            f"not a valid pattern ({cause[:200]}); the syntax is RE2's, which has no lookaround"
        ) from None
