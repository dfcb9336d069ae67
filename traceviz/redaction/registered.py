"""Secrets that the caller knows by value. Each is also found percent-encoded and JSON-escaped."""

import json
from typing import NamedTuple
from urllib.parse import quote

from ahocorasick_rs import BytesAhoCorasick

from traceviz.errors import TracevizError
from traceviz.redaction.rule import Hit

SHORTEST_SECRET = 4


class InvalidSecret(TracevizError, ValueError):
    """The value cannot be registered. The message never quotes it."""


class _Searches(NamedTuple):
    size: int
    in_text: BytesAhoCorasick
    in_json: BytesAhoCorasick


class RegisteredSecrets:
    """The set only grows, so its size shows whether the searches are current, without a lock."""

    def __init__(self) -> None:
        self._forms: set[str] = set()
        self._searches: _Searches | None = None

    def add(self, value: str) -> None:
        if not isinstance(value, str) or len(value) < SHORTEST_SECRET:
            raise InvalidSecret(
                f"a secret must be a string of {SHORTEST_SECRET} characters or more; "
                "a shorter one would match ordinary text"
            )
        self._forms.update(_spellings(value))

    def find(self, data: bytes) -> list[Hit]:
        if not self._forms:
            return []
        found = self._current().in_text.find_matches_as_indexes(data, overlapping=True)
        return [Hit("registered", start, end) for _, start, end in found]

    def occur_in_json(self, encoded: bytes) -> bool:
        return bool(self._forms and self._current().in_json.find_matches_as_indexes(encoded))

    def _current(self) -> _Searches:
        searches = self._searches
        if searches is None or searches.size != len(self._forms):
            forms = list(self._forms)
            searches = self._searches = _Searches(
                len(forms),
                BytesAhoCorasick([form.encode(errors="surrogatepass") for form in forms]),
                BytesAhoCorasick(
                    [_escaped(form).encode(errors="backslashreplace") for form in forms]
                ),
            )
        return searches


def _spellings(value: str) -> set[str]:
    return {value, _escaped(value), quote(value, safe="", errors="surrogatepass")}


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
