"""Finds secrets that the caller knows by value, also when percent-encoded or JSON-escaped."""

import json
from typing import NamedTuple
from urllib.parse import quote

from ahocorasick_rs import BytesAhoCorasick, Implementation

from traceviz.errors import TracevizError
from traceviz.redaction.rule import Hit

SHORTEST_SECRET = 4
# The fastest automaton takes time with the square of a repetitive secret's length to build.
_LONGEST_FOR_DFA = 256


class InvalidSecret(TracevizError, ValueError):
    """The value cannot be registered. The message never quotes it."""


class _Searches(NamedTuple):
    kinds: list[str]
    in_text: BytesAhoCorasick
    in_json: BytesAhoCorasick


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
        found = in_text.find_matches_as_indexes(data, overlapping=True)
        return [Hit(kinds[form], start, end) for form, start, end in found]

    def occur_in_json(self, encoded: bytes) -> bool:
        return bool(self._forms and self._current().in_json.find_matches_as_indexes(encoded))

    def _current(self) -> _Searches:
        searches = self._searches
        if searches is None or len(searches.kinds) != len(self._forms):
            forms = dict(self._forms)
            searches = self._searches = _Searches(
                list(forms.values()),
                _search_for([form.encode(errors="surrogatepass") for form in forms]),
                _search_for([_escaped(form).encode(errors="backslashreplace") for form in forms]),
            )
        return searches


def _search_for(forms: list[bytes]) -> BytesAhoCorasick:
    is_long = max(map(len, forms)) > _LONGEST_FOR_DFA
    return BytesAhoCorasick(forms, implementation=Implementation.ContiguousNFA if is_long else None)


def spellings(value: str) -> set[str]:
    """Return the value as it is, JSON-escaped and percent-encoded."""
    return {value, _escaped(value), quote(value, safe="", errors="surrogatepass")}


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
