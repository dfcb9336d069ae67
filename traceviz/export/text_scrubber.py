"""Removes secrets, personal details and blobs from text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from traceviz.redaction import blobs
from traceviz.redaction.context import named_value
from traceviz.redaction.custom import CustomPatterns
from traceviz.redaction.heuristics import is_language, looks_generated
from traceviz.redaction.json_values import named_hits
from traceviz.redaction.personal import HOME, PersonalDetails
from traceviz.redaction.redactor import PLACEHOLDER, Redactor, merge_hits, placeholder
from traceviz.redaction.rule import Hit
from traceviz.redaction.truncated import TruncatedSecrets
from traceviz.text import ESCAPE

# A shorter value, such as the `test` of `PASSWORD=test`, is too likely to be an ordinary word.
SHORTEST_LEARNED = 8

_CONTEXT_CHARS = 32
_CODES = re.compile(f"({ESCAPE.pattern})")
_WORD = re.compile(r"[\w+/=-]+", re.ASCII)
_ENDS_IN_PLACEHOLDER = re.compile(rf"{PLACEHOLDER}\Z")


class Removal(NamedTuple):
    """One thing that was removed, told without the secret itself."""

    kind: str
    # The name of the field that it was in, and the cleaned text around it.
    field: str
    context: str


class TextScrubber:
    """Cleans text of what it has learned too, so `learn` a whole run before any `clean`."""

    def __init__(self, texts: Iterable[str], patterns: Iterable[str], *, keep_images: bool) -> None:
        chosen = CustomPatterns(texts, patterns)
        self.keep_images = keep_images
        # Whether personal details and blobs stay, as they do in an import.
        self.secrets_only = False
        self._detector = Redactor(thorough=True)
        self._redactor = Redactor(also=chosen.find if chosen else None, thorough=True)
        self._truncated = TruncatedSecrets()
        self._personal = PersonalDetails()
        self._learned: set[str] = set()

    @property
    def learned_count(self) -> int:
        """A number that grows whenever `learn` or `learn_secrets` finds something new."""
        return len(self._learned) + self._personal.learned_count

    def may_reveal(self, encoded: bytes) -> bool:
        """Return False if this JSON, with no needless escapes, surely holds nothing to learn."""
        lowered = encoded.lower()
        has_codes = b"\\u001b" in lowered
        return has_codes or self._personal.may_teach(lowered) or self._detector.may_change(encoded)

    def may_change(self, encoded: bytes) -> bool:
        lowered = encoded.lower()
        return (
            self._redactor.may_change(encoded)
            or self._truncated.may_change(encoded)
            or self._personal.may_change(lowered)
            or any(map(lowered.__contains__, (b"\\u001b", *blobs.HINTS)))
        )

    def learn(self, text: str, name: str) -> None:
        text = ESCAPE.sub("", text) if "\x1b" in text else text
        self._personal.learn(text, name)
        self.learn_secrets(text, name)

    def learn_secrets(self, text: str, name: str) -> None:
        for kind, start, end in named_hits(text, name, self._detector) + named_value(text, name):
            secret = text[start:end]
            # A sentence may end after it, and a key's lines or a cookie's values can recur alone.
            forms = {secret, secret.rstrip(".,:;!?*")}
            if kind in ("private-key", "cookie"):
                parts = re.findall(r"[\w+/-]+", secret, re.ASCII)
                forms.update(part for part in parts if looks_generated(part.encode(), 16))
            for form in forms:
                if len(form) >= SHORTEST_LEARNED and not is_language(form):
                    self._learned.add(form)
                    self._redactor.add_secret(form, kind)
                    self._truncated.add(form, kind)

    def add_secret(self, secret: str, kind: str) -> None:
        """Remove this value wherever it occurs. The caller has judged it to be a secret."""
        self._redactor.add_secret(secret, kind)
        self._truncated.add(secret, kind)

    def clean(self, pieces: Sequence[str], name: str) -> tuple[list[str], list[Removal]]:
        """Clean the pieces of one text. A placeholder goes in the piece where its secret began."""
        removals: list[Removal] = []
        if any("\x1b" in piece for piece in pieces):
            pieces = self._clean_between_codes(pieces, name, removals)
        return self._clean(pieces, name, removals), removals

    def _clean_between_codes(
        self, pieces: Sequence[str], name: str, removals: list[Removal]
    ) -> list[str]:
        """Clean the text as if it had no terminal codes, which `grep --color` puts in secrets."""
        split = [_CODES.split(piece) for piece in pieces]
        visible = iter(
            self._clean([each for parts in split for each in parts[::2]], name, removals)
        )
        for parts in split:
            parts[::2] = [next(visible) for _ in parts[::2]]
        return ["".join(parts) for parts in split]

    def _clean(self, pieces: Sequence[str], name: str, removals: list[Removal]) -> list[str]:
        text = "".join(pieces)
        hits = named_hits(text, name, self._redactor) + self._truncated.find(text)
        hits += named_value(text, name)
        if len(pieces) > 1 and "[REDACTED:" in text:
            hits += _remainders(pieces, text)
        if not self.secrets_only:
            hits += blobs.blobs_in(text, keep_images=self.keep_images)
            hits += self._personal.find(text)
        if not hits:
            return list(pieces)
        hits = merge_hits(hits)
        removals += _removals(text, hits, name)
        return _replaced(text, hits, list(accumulate(map(len, pieces))))


def _replacement(kind: str) -> str:
    return "~" if kind == HOME else placeholder(kind)


def _remainders(pieces: Sequence[str], text: str) -> Iterable[Hit]:
    """Find the rest of a secret whose start a writer redacted in the chunk before."""
    for piece, end in zip(pieces, accumulate(map(len, pieces)), strict=True):
        if _ENDS_IN_PLACEHOLDER.search(piece[-60:]) and (rest := _WORD.match(text, end)):
            yield Hit("secret", *rest.span())


def _replaced(text: str, hits: list[Hit], ends: list[int]) -> list[str]:
    """Return `text` with its hits replaced, cut again where its pieces ended."""
    pieces: list[list[str]] = [[] for _ in ends]
    done = 0
    for kind, start, end in [*hits, Hit("", len(text), len(text))]:
        while done < start:
            number = bisect_right(ends, done)
            stop = min(start, ends[number])
            pieces[number].append(text[done:stop])
            done = stop
        if kind:
            pieces[bisect_right(ends, start)].append(_replacement(kind))
        done = end
    return ["".join(parts) for parts in pieces]


def _removals(text: str, hits: list[Hit], name: str) -> Iterable[Removal]:
    """Describe each hit. The context stops at the next hit, so it never shows a secret."""
    stops = [*(hit.start for hit in hits[1:]), len(text)]
    done = 0
    for (kind, start, end), stop in zip(hits, stops, strict=True):
        before = text[max(done, start - _CONTEXT_CHARS) : start].rpartition("\n")[2]
        after = text[end : min(stop, end + _CONTEXT_CHARS)].partition("\n")[0]
        yield Removal(re.sub(r"-\d+$", "", kind), name, before + _replacement(kind) + after)
        done = end
