"""Finds secrets that the caller knows by value, also when percent-encoded or JSON-escaped."""

import json
from typing import NamedTuple
from urllib.parse import quote

from traceviz.errors import TracevizError
from traceviz.redaction.rule import Hit
from traceviz.redaction.words import WordSearch

SHORTEST_SECRET = 4


class InvalidSecret(TracevizError, ValueError):
    """The value cannot be registered. The message never quotes it."""


class _Searches(NamedTuple):
    kinds: dict[bytes, str]
    in_text: WordSearch
    in_json: WordSearch


class RegisteredSecrets:
    """A set of known secrets. It only grows, so its size dates the searches without a lock."""

    def __init__(self) -> None:
        self._forms: dict[str, str] = {}
        self._searches: _Searches | None = None

    def add(self, value: str, kind: str) -> None:
        if not isinstance(value, str) or len(value) < SHORTEST_SECRET:
            raise InvalidSecret(
                f"a secret must be a string of {SHORTEST_SECRET} characters or more; "
                "a shorter one would match ordinary text"
            )
        for form in spellings(value):
            self._forms.setdefault(form, kind)

    def find(self, data: bytes) -> list[Hit]:
        if not self._forms:
            return []
        kinds, in_text, _ = self._current()
        found = in_text.overlapping_spans(data)
        return [Hit(kinds[data[start:end]], start, end) for start, end in found]

    def occur_in_json(self, encoded: bytes) -> bool:
        return bool(self._forms and self._current().in_json.may_occur_in(encoded))

    def _current(self) -> _Searches:
        searches = self._searches
        if searches is None or len(searches.kinds) != len(self._forms):
            forms = dict(self._forms)
            kinds = {form.encode(errors="surrogatepass"): kind for form, kind in forms.items()}
            in_json = [_escaped(form).encode(errors="backslashreplace") for form in forms]
            searches = self._searches = _Searches(kinds, WordSearch([*kinds]), WordSearch(in_json))
        return searches


def spellings(value: str) -> set[str]:
    """Return the value as it is, JSON-escaped and percent-encoded."""
    return {value, _escaped(value), quote(value, safe="", errors="surrogatepass")}


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
