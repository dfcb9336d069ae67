"""Decides which names mark a secret, and which of their values really are one.

A name counts by its last word, so `DB_PASSWORD` does, and `max_tokens` and `token_url` do not.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from traceviz.redaction.heuristics import JUDGED_BYTES, is_stand_in, looks_generated

LAST_WORDS = (
    *("password", "passwd", "passphrase", "pass", "pwd"),
    *("secret", "token", "key", "credentials", "credential", "auth"),
)
QUALIFIERS = ("_base", "_value", "_prod", "_production", "_staging", "_dev", "_old", "_new", "_")
NAME_ENDING = rf"(?:{'|'.join(LAST_WORDS)})(?:{'|'.join(QUALIFIERS)})?\d*"
LONGEST_NAME = 80

KEY_OWNERS = (
    *("api", "access", "secret", "private", "signing", "encryption"),
    *("master", "account", "auth", "license", "app", "client"),
)
# Tokens that belong to a tokenizer, to pagination or to a protocol's bookkeeping.
HARMLESS_NAME = (
    "(?:^|_)(?:page|next|continuation|sync|progress|cancel|cancellation|eos|bos|pad|unk|sep|cls"
    "|mask|stop|start|end|first|last|per)_token$|(?:public|publishable|cache|idempotency)_key$"
)
_NOT_VALUES = (
    rb"(?i)true|false|yes|no|on|off|null|none|nil|undefined|required|optional|include|omit"
    rb"|same-origin|inherit|str|string|test|example|redacted|[01]"
    rb"|enabled|disabled|unset|missing|hidden|masked|placeholder|not set"
)


class SecretName(NamedTuple):
    """What a name says of its value.

    One that looks generated is a secret from the length `shortest`; if `certain`, any literal is.
    """

    kind: str
    certain: bool
    shortest: int


@lru_cache(maxsize=4096)
def secret_name(name: str) -> SecretName | None:
    """Classify a name, or return None if it does not mark a secret."""
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|\W+", "_", name).lower().strip("_")
    words = re.sub(rf"(?:{'|'.join(QUALIFIERS)})?\d*$", "", words)
    if not re.search(f"(?i){NAME_ENDING}\\Z", name) or re.search(HARMLESS_NAME, words):
        return None
    is_variable = name.isupper() and "_" in words
    if words.endswith(("password", "passwd", "passphrase")):
        return SecretName("password", True, 6)
    if words.endswith(("_pass", "_pwd")) or name in ("pwd", "Pwd", "pass"):
        return SecretName("password", is_variable, 6)
    if words.endswith("secret"):
        return SecretName("secret", True, 6)
    if words.endswith("token"):
        return SecretName(
            "token", is_variable or bool(re.search("(?:access|auth|api|refresh)", words)), 8
        )
    if re.search(f"(?:{'|'.join(KEY_OWNERS)})_?key$", words):
        return SecretName("key", is_variable or bool(re.search("(?:api|secret)", words)), 8)
    if re.search("(?:credentials?|(?:^|_)auth)$", words) or (
        is_variable and words.endswith("_key")
    ):
        return SecretName("secret", False, 16)
    return None


def is_secret_literal(name: SecretName, value: bytes) -> bool:
    """Judge a value that is known to be data: a quoted string, or a variable's value."""
    value = value[:JUDGED_BYTES]
    if is_stand_in(value) or re.fullmatch(_NOT_VALUES, value) or _points_elsewhere(value):
        return False
    if not name.certain:
        return looks_generated(value, name.shortest)
    if len(value.split()) > 1:
        return name.kind in ("password", "secret") and not _is_label(value)
    return not _is_secret_name(value)


def _points_elsewhere(value: bytes) -> bool:
    """Tell whether it is a path, an address, or the code that fetches the secret."""
    place = rb"(?:~|\.\.?|/[a-z]+)/[\w./-]*$|https?://|(?:process\.env|os\.environ|secrets|env)\."
    return re.match(place, value) is not None


def _is_label(value: bytes) -> bool:
    """Tell whether it is text about the field, as in `"password": "Enter your password"`."""
    return re.search(rb"(?i)pass(?:word|phrase)|secret|required|must |[.:?]\s*$", value) is not None


def _is_secret_name(value: bytes) -> bool:
    """Tell whether it is a field's name, as in `API_KEY = "OPENAI_API_KEY"`."""
    form = rb"(?:[A-Z]+_)+(?:PASSWORD|SECRET|TOKEN|KEY|ID)"
    form += rb"|(?i:password|token|(?:x-)?api[-_]?key|aws_[a-z_]+)"
    return re.fullmatch(form, value) is not None
