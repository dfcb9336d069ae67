"""Finds the words that could be a secret by their look alone, and grades them."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from traceviz.redaction.heuristics import JUDGED_BYTES, looks_random, reads_as_name
from traceviz.redaction.review import is_unexplained


class Look(IntEnum):
    """How much a word looks like a secret. The less it does, the closer its name must stand."""

    ORDINARY = 0
    DOUBTFUL = 1  # Short, or in the form of a commit's hash or an id.
    RANDOM = 2


_WORD = re.compile(rb"[\w+/][\w+/.~!#$%^*-]{8,}[\w+/-](?:={1,2}(?![\w\"'$]))?")
_IS_PLAIN = re.compile(rb"(?:[A-Z]?[a-z]{2,14}+|[A-Z]{2,14}+(?![a-z])|[_./-])++").fullmatch
_NO_SECRET = re.compile(
    rb"(?:toolu|srvtoolu|msg|req|call|resp|chatcmpl|pk|sha\d+|agent|wf)[_-].*"  # Ids, checksums
    rb"|(?:cus|price|prod|sub|pi|pm|ch|evt|acct|org|asst|thread)_[A-Za-z0-9]+"
    rb"|/[a-z]*/.*|.*\.[a-z]{1,5}|(?:.*/)?[a-z_.-]{3,}/[a-z_.-]{3,}(?:/.*)?"  # Paths
    rb"|.*\d{4}-\d\d-\d\d.*|v?\d+\.\d+.*|[\d_.,+/*-]+[a-zA-Z]{0,2}|[a-z_]\w{0,15}(?:\.[a-z_]\w*)+"
    rb"|-?[\d.]+[eE][+-]?\d{1,4}|0[xX][\da-fA-F]{1,40}|S-1-[\d-]+"  # Numbers, Windows' SIDs
)
_HASH_OR_ID = re.compile(
    rb"[0-9a-f-]+|[0-9A-F-]+|.*[0-9a-f]{8}-[0-9a-f]{4}-.*|(?:[\w.]++-){3,}[0-9a-f]{32,}.*"
)
_UNBROKEN = re.compile(rb"[A-Za-z0-9]{8}")


def candidates_in(data: bytes, start: int, end: int) -> Iterator[tuple[Look, int, int]]:
    """Yield the words that look generated in a part of the text. The last may end beyond it."""
    for match in _WORD.finditer(data, start, end):
        if match.end() > end - 4:
            match = _WORD.match(data, match.start()) or match
        if look := look_of(match[0][:JUDGED_BYTES]):
            yield look, *match.span()


@lru_cache(maxsize=8192)
def look_of(word: bytes) -> Look:
    """Grade one word."""
    if _IS_PLAIN(word) or _NO_SECRET.fullmatch(word) or not looks_random(word):
        return Look.ORDINARY
    if _HASH_OR_ID.fullmatch(word):
        # Many keys are hexadecimal too. A commit's hash has 40 digits.
        is_key = word.isalnum() and len(word) >= 32 and len(word) != 40
        return Look.RANDOM if is_key else Look.DOUBTFUL
    if reads_as_name(word):
        return Look.ORDINARY
    is_mixed = not word.islower() and not word.isupper()
    if not _UNBROKEN.search(word):
        return Look.DOUBTFUL if is_mixed else Look.ORDINARY
    return Look.RANDOM if len(word) >= (12 if is_mixed else 20) else Look.DOUBTFUL


def is_unmistakable(word: bytes) -> bool:
    """Tell whether a word is so like a key that a faint sign is enough.

    Of hashes only MD5 has 32 hexadecimal digits, and far more keys do.
    """
    word = word[:JUDGED_BYTES]
    if len(word) < 20 or look_of(word) is not Look.RANDOM:
        return False
    return is_unexplained(word) or (len(word) == 32 and bool(_HASH_OR_ID.fullmatch(word)))
