"""Finds cues: names in which any word speaks of a secret, as in `DB_PW` or `API_KEY_BILLING`."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from traceviz.redaction.names import HARMLESS_NAME, KEY_OWNERS, LONGEST_NAME
from traceviz.redaction.rule import compiled


class Strength(IntEnum):
    """How surely a name speaks of a secret."""

    CALL = 1  # `connect`, whose arguments may hold one
    VAGUE = 2  # `key`
    CLEAR = 3  # `password`


class Cue(NamedTuple):
    """The kind of secret that a name suggests, and how strongly."""

    kind: str
    strength: Strength


def _cues(kind: str, strength: Strength, words: str) -> dict[str, Cue]:
    return dict.fromkeys(words.split(), Cue(kind, strength))


_WORDS = {
    **_cues("password", Strength.CLEAR, "password passwords passwd passphrase passcode pw pwd"),
    **_cues("password", Strength.CLEAR, "passwort kennwort senha securestring"),
    **_cues("secret", Strength.CLEAR, "secret secrets credential credentials cred creds psk"),
    **_cues("token", Strength.CLEAR, "token pat bearer"),
    **_cues("password", Strength.VAGUE, "pass login"),
    **_cues("key", Strength.VAGUE, "key keys license licence"),
    **_cues("token", Strength.VAGUE, "tokens jwt"),
    **_cues("secret", Strength.VAGUE, "auth oauth authorization hmac salt pepper dsn community"),
    **_cues("secret", Strength.VAGUE, "signing sas ssid"),
    **_cues("cookie", Strength.VAGUE, "cookie cookies sessid sid csrf xsrf"),
    **_cues("password", Strength.CALL, "connect connection authenticate authentication bind"),
    **_cues("secret", Strength.CALL, "sign signin encrypt decrypt fernet client authorize"),
}
# Words that are often joined to another with no mark: `rpcpassword`, `storepass`, `apikey`.
_JOINED = re.compile(
    rf".+(password|passwd|secret|token|pwd|sessid)|(?:{'|'.join(KEY_OWNERS)}|priv|pass)(key)"
    r"|(?:require|store|key|db|root|admin|user|ssh|smtp|ch)(pass|pw)|master(auth)"
)
_SPECIFIC_KEY = re.compile(rf"(?:{'|'.join(KEY_OWNERS)}|shared|hmac|subscription)_keys?(?:_|$)")
# As in `API key`.
_OWNER = re.compile(rb"(?i)\b(?:api|secret|access) \Z")
# A name that ends so holds something else, even if it is about a secret: `TOKEN_URL`, `key_id`.
_OTHER_THING = re.compile(
    r"(?:^|_)(?:id|ids|uuid|guid|name|names|username|url|uri|endpoint|path|file|dir|ref|arn|sha"
    r"|md|hash|digest|checksum|fingerprint|etag|commit|revision|rev|version|type|count|length|at"
    r"|time|date|prefix|integrity|nonce|cursor)$"
    r"|(?:^|_)(?:public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|object"
    r"|row|host|site|dedupe?|s3|recv)_?keys?(?:_|$)"
)
_NAME_BYTES = b"-_" + bytes(byte for byte in range(128) if chr(byte).isalnum())
_REST_OF_NAME = re.compile(rb"[\w-]{0,%d}" % LONGEST_NAME)
_SPOKEN = (*_WORDS, "sessionid")
# A cue ends a word, so the search passes by `path`, `signal` and `passed`. `sessionId` is no cue.
_SEARCH = f"(?:(?i:{'|'.join(sorted(_WORDS))})|[Ss]essionid|SESSIONID)(?:[^a-z]|$)"

KEYWORDS = (
    *(word for word in _SPOKEN if word not in ("pat", "sid")),
    *(form for word in ("pat", "sid") for form in (f"{word}=", f"{word}:", f"{word}_")),
    *("_pat", "-pat", "patis", "pat,", "pat|", "pat("),
)


@lru_cache(maxsize=8192)
def words_of(name: bytes) -> str:
    """Return a name in lower case, with `_` between its words."""
    name = name.replace(b"OAuth", b"Oauth").replace(b"SecureString", b"Securestring")
    parts = re.findall(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return b"_".join(parts).decode().lower()


@lru_cache(maxsize=8192)
def names_other_thing(name: bytes) -> bool:
    """Tell whether a name says that its value is no secret, but an id, a path or a hash."""
    words = words_of(name)
    return bool(_OTHER_THING.search(words) or re.search(HARMLESS_NAME, words))


@lru_cache(maxsize=8192)
def cue_of(name: bytes) -> Cue | None:
    """Return the strongest cue among a name's words."""
    words = words_of(name)
    if words in ("sessionid", "jsessionid"):  # The cookies; `sessionId` is an agent's.
        return _WORDS["cookie"]
    if names_other_thing(name) or name in (b"PWD", b"OLDPWD", b"PASS"):
        return None
    if _SPECIFIC_KEY.search(words):
        return Cue("key", Strength.CLEAR)
    cues = []
    for word in reversed(words.split("_")):
        if word in _WORDS:
            cues.append(_WORDS[word])
        elif joined := _JOINED.fullmatch(word):
            cues.append(Cue(_WORDS[joined[joined.lastindex or 0]].kind, Strength.CLEAR))
    cue = max(cues, key=lambda cue: cue.strength, default=None)
    if cue and cue.strength is Strength.VAGUE and name.isupper() and "_" in words:
        return Cue(cue.kind, Strength.CLEAR)
    return cue


def cues_in(data: bytes) -> Iterator[tuple[Cue, int, int]]:
    """Yield each cue in a text, with the start and end of its name."""
    end = 0
    for match in compiled(_SEARCH).finditer(data):
        if (at := match.start()) >= end:
            head = data[max(0, at - LONGEST_NAME) : at]
            start = at - len(head) + len(head.rstrip(_NAME_BYTES))
            end = rest.end() if (rest := _REST_OF_NAME.match(data, at)) else at
            cue = cue_of(data[start:end])
            if cue == _WORDS["key"] and _OWNER.search(data[max(0, start - 12) : start]):
                cue = Cue("key", Strength.CLEAR)
            if cue and (cue.strength > Strength.CALL or data[end : end + 1] == b"("):
                yield cue, start, end
