"""Finds the strings that look random and are of no known harmless form, for a person to review."""

import re
import string
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from traceviz.redaction.heuristics import JUDGED_BYTES, looks_random

_SHORTEST = 16
_CONTEXT_BYTES = 40
_SHOWN_CHARS = 64
_REMEMBERED = 200_000
_WORD_BYTES = (string.ascii_letters + string.digits + "+/_-").encode()
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))
_LONG_WORD = re.compile(rb"[^ ]{%d,}" % _SHORTEST)
# The same search, in text whose words are all `x`: `re` is far quicker to find a literal start.
_MASKED = bytes(ord("x") if byte in _WORD_BYTES else 32 for byte in range(256))
_LONG_MASK = re.compile(b"x" * _SHORTEST + b"x*")
_JSON_ESCAPE = re.compile(rb"\\(?:u001b\[[\d;]{0,20}m|u[0-9a-f]{4}|.)")

_UUID = rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_HASH = rb"(?:[0-9a-f]{128}|[0-9a-f]{96}|[0-9a-f]{64}|[0-9a-f]{56}|[0-9a-f]{7,40})"
_ULID = rb"0[0-9A-HJKMNP-TV-Z]{25}"
_MAC_TEMP_FOLDER = rb"var/folders/\w\w/\w{20,40}"
_HARMLESS_PART = re.compile(
    rb"(?i)(?<![a-z0-9])(?:%s)(?![a-z0-9])"
    % b"|".join((_UUID, _HASH, _ULID, _MAC_TEMP_FOLDER, rb"0x[0-9a-f]{1,16}"))
)
_HARMLESS_WORD = re.compile(
    rb"(?:^|[/_-])(?:(?:srv|mcp)?toolu|tooluse|call|fc|msg|req|resp|rs|ses|prt|chatcmpl|gen)[_-]"
    rb"|^sha(?:1|256|384|512)-|^(?:iVBORw0KGgo|/9j/|R0lGOD|UklGR)|(?i:abcdefgh)|01234567"
)
# The text just before an id, a checksum or a public key.
_HARMLESS_LEAD = re.compile(
    rb"(?:(?:(?<![A-Za-z])(?i:id|uuid|sha\d*|md5|h1)|Id|ID|(?i:hash|digest|checksum|integrity|etag))"
    rb"""s?[\\"']* ?[:=][ \[\\"']*|ssh-(?:rsa|ed25519) )\Z"""
)
_PARTS = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+|\d+")


class RandomString(NamedTuple):
    text: str
    # The printable text before it, and the position of the first line that holds it.
    before: str
    position: int

    @property
    def shortened(self) -> str:
        return self.text if len(self.text) <= _SHOWN_CHARS else f"{self.text[:_SHOWN_CHARS]}…"


class Review:
    """Collects the random-looking strings in lines of JSON. Each is judged once."""

    def __init__(self) -> None:
        self._found: dict[bytes, RandomString] = {}
        self._ordinary: set[bytes] = set()
        self._exempt: set[bytes] = set()

    @property
    def found(self) -> list[RandomString]:
        return list(self._found.values())

    def read(self, line: bytes, position: int) -> None:
        plain = _unescaped(line) if b"\\" in line else line
        for match in _LONG_MASK.finditer(plain.translate(_MASKED)):
            word = plain[match.start() : match.end()]
            if word in self._ordinary or word in self._exempt or word in self._found:
                continue
            lead = plain[max(0, match.start() - _CONTEXT_BYTES) : match.start()]
            if _HARMLESS_LEAD.search(lead) or not is_unexplained(word):
                if len(self._ordinary) >= _REMEMBERED:
                    self._ordinary.clear()
                self._ordinary.add(word)
            else:
                before = lead.rpartition(b"\n")[2].rpartition(b'":"')[2].decode(errors="ignore")
                before = "".join(filter(str.isprintable, before)).lstrip()
                self._found[word] = RandomString(word.decode(), before, position)

    def forget_ordinary(self) -> None:
        """Free the memory of the words that were judged harmless, once all has been read."""
        self._ordinary.clear()

    def read_pieces(self, pieces: Sequence[str], position: int) -> None:
        """Read a text that came in pieces, so that a string is listed whole and not in parts."""
        encoded = [piece.encode(errors="ignore") for piece in pieces]
        whole = b"".join(encoded)
        parts = set(_LONG_WORD.findall(b" ".join(encoded).translate(_ONLY_WORDS)))
        self._exempt |= parts.difference(_LONG_WORD.findall(whole.translate(_ONLY_WORDS)))
        self.read(whole.replace(b"\\", b" "), position)


def is_unexplained(word: bytes) -> bool:
    """Tell whether a word looks random, and is no hash, UUID or id of a call or a message."""
    word = word[:JUDGED_BYTES]
    if len(word) < _SHORTEST or _HARMLESS_WORD.search(word):
        return False
    rest = _HARMLESS_PART.sub(b"", word)
    return any(map(_is_random_run, re.split(rb"[/_+-]", rest))) or _is_base64(rest)


def unexplained_words(text: str) -> Iterator[str]:
    for word in _LONG_WORD.findall(text.encode(errors="ignore").translate(_ONLY_WORDS)):
        if is_unexplained(word):
            yield word.decode()


def _is_random_run(run: bytes) -> bool:
    if len(run) < _SHORTEST or run.isdigit() or len(set(run)) < 8:
        return False
    # Unlike a name in camel case, random letters are as often capitals as not.
    lower = re.findall(rb"[a-z]+", run)
    if len(run) >= 24 and len(lower) >= 6 and sum(map(len, lower)) < 2.8 * len(lower):
        return True
    is_one_case = run.islower() or run.isupper()
    longest_mean = 6 if is_one_case else 3.3
    return looks_random(run) and len(run) < longest_mean * len(_PARTS.findall(run))


def _is_base64(word: bytes) -> bool:
    """Tell whether case and digits alternate all through a word, whatever its punctuation."""
    parts = _PARTS.findall(word)
    length, capitals = sum(map(len, parts)), sum(part[:1].isupper() for part in parts)
    is_dense = length >= 20 and length > 0.8 * len(word) and length < 2.7 * len(parts)
    return is_dense and 4 * capitals >= len(parts) and not word.isupper()


def _unescaped(line: bytes) -> bytes:
    """Undo or blank JSON's escapes, whose letters would join the word after them."""
    line = line.replace(b"\\\\", b" ").replace(b"\\n", b"\n").replace(b'\\"', b'"')
    return _JSON_ESCAPE.sub(b" ", line)
