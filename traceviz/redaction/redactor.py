"""Redacts secrets in plain text, in linear time. Redacting twice changes nothing more."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from traceviz.redaction.assignments import ASSIGNMENT_RULE
from traceviz.redaction.commands import COMMAND_RULES
from traceviz.redaction.http import HTTP_RULES
from traceviz.redaction.registered import RegisteredSecrets
from traceviz.redaction.rule import Hit, KeywordIndex, Rule
from traceviz.redaction.tokens import FORMAT_RULES

# Where hits overlap, the earliest rule names the kind.
_RULES = (*FORMAT_RULES, *HTTP_RULES, *COMMAND_RULES, ASSIGNMENT_RULE)
# No pattern: this keyword leads `json_values.py` to {"name": "API_KEY", "value": ...}.
_NAMED_VALUE = Rule(("value:",), lambda data: iter(()))

_MOST_SEARCHES = 8

PLACEHOLDER = r"\[REDACTED:[a-z0-9-]{1,40}\]"


class Redactor:
    """Finds the built-in kinds of secret, and the given values. Threads can share one.

    `also` finds more, in every text. `thorough` adds the rules whose keywords are common words,
    which would slow a recording down.
    """

    def __init__(
        self,
        secrets: Iterable[str] = (),
        also: Callable[[bytes], Iterable[Hit]] | None = None,
        *,
        thorough: bool = False,
    ) -> None:
        self._also = also
        self._keywords = _keyword_index(thorough)
        self._registered = RegisteredSecrets()
        for secret in secrets:
            self.add_secret(secret)

    def add_secret(self, value: str, kind: str = "registered") -> None:
        self._registered.add(value, kind)

    def find(self, text: str) -> list[Hit]:
        """Return the secrets in `text`: in order, not overlapping, and measured in characters.

        A placeholder can uncover a secret that was glued to the one it replaced, so the result
        is searched again. Text that will not settle is taken for one secret.
        """
        hits: list[Hit] = []
        for _ in range(_MOST_SEARCHES):
            more = self._search(replace_hits(text, hits) if hits else text)
            if not more:
                return hits
            hits = list(_combined(hits, more))
        return [Hit("secret", 0, len(text))]

    def redact(self, text: str) -> str:
        return replace_hits(text, self.find(text))

    def may_change(self, encoded: bytes) -> bool:
        """False if this JSON, written with no needless escapes, is sure to hold no secret."""
        is_known = self._keywords.occurs_in(encoded) or self._registered.occur_in_json(encoded)
        return is_known or self._also is not None

    def _search(self, text: str) -> list[Hit]:
        data = text.encode(errors="surrogatepass")
        hits = [hit for rule in self._keywords.rules_for(data) for hit in rule.find(data)]
        hits += self._registered.find(data)
        if self._also is not None:
            hits += self._also(data)
        return normalize_hits(hits, data) if hits else hits


def normalize_hits(hits: list[Hit], data: bytes) -> list[Hit]:
    """Convert hits in UTF-8 bytes to ordered, separate hits in characters, outside placeholders."""
    hits = merge_hits(_outside_placeholders(hits, data))
    return hits if data.isascii() else list(_in_characters(hits, data))


def replace_hits(text: str, hits: Iterable[Hit]) -> str:
    pieces, done = [], 0
    for kind, start, end in hits:
        pieces += [text[done:start], placeholder(kind)]
        done = end
    return "".join([*pieces, text[done:]])


def placeholder(kind: str) -> str:
    return f"[REDACTED:{kind}]"


def _combined(earlier: list[Hit], later: list[Hit]) -> Iterator[Hit]:
    """Yield all the hits in order. The later ones were found once the earlier were replaced."""
    waiting = deque(earlier)
    shift = 0
    for kind, start, end in later:
        while waiting and waiting[0].start <= start + shift:
            replaced = waiting.popleft()
            shift += replaced.end - replaced.start - len(placeholder(replaced.kind))
            yield replaced
        yield Hit(kind, start + shift, end + shift)
    yield from waiting


@cache
def _keyword_index(thorough: bool) -> KeywordIndex:
    if not thorough:
        return KeywordIndex((*_RULES, _NAMED_VALUE))
    # Imported here, since a hook starts once for each event and never needs these patterns.
    from traceviz.redaction.context import CONTEXT_RULES

    return KeywordIndex((*_RULES, *CONTEXT_RULES, _NAMED_VALUE))


def _outside_placeholders(hits: list[Hit], data: bytes) -> list[Hit]:
    spans = [match.span() for match in re.finditer(PLACEHOLDER.encode(), data)]
    ends = [end for _, end in spans]

    def is_clear(hit: Hit) -> bool:
        following = bisect_right(ends, hit.start)
        return following == len(spans) or hit.end <= spans[following][0]

    return list(filter(is_clear, hits))


def merge_hits(hits: list[Hit]) -> list[Hit]:
    """Sort hits and join those that overlap. The one that was listed first gives the kind."""
    merged: list[Hit] = []
    best_rank = 0
    for rank, hit in sorted(enumerate(hits), key=lambda ranked: ranked[1].start):
        if merged and hit.start < merged[-1].end:
            last = merged.pop()
            hit = Hit(
                hit.kind if rank < best_rank else last.kind, last.start, max(hit.end, last.end)
            )
            rank = min(rank, best_rank)
        merged.append(hit)
        best_rank = rank
    return merged


def _in_characters(hits: list[Hit], data: bytes) -> Iterator[Hit]:
    done = characters = 0
    for kind, start, end in hits:
        first = characters + len(data[done:start].decode(errors="surrogatepass"))
        characters = first + len(data[start:end].decode(errors="surrogatepass"))
        done = end
        yield Hit(kind, first, characters)
