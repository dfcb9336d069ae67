"""Redacts a JSON value. Only strings change, and never one that gives a line its structure."""

import re
from functools import lru_cache
from typing import Any

from traceviz.redaction.http import HEADER_NAMES
from traceviz.redaction.names import LONGEST_NAME, SecretName, is_secret_literal, secret_name
from traceviz.redaction.redactor import PLACEHOLDER, Redactor, replace_hits
from traceviz.redaction.rule import Hit

# What readers dispatch on, and what they pair lines by.
WORDS = frozenset({"type", "sessionUpdate", "kind", "status", "state", "stopReason", "outcome"})
IDS = frozenset(
    {"issueId", "sessionId", "executorPid", "toolCallId", "messageId", "requestId", "optionId"}
    | {"parentCallId", "parentToolUseId", "planId", "terminalId", "terminal_id", "compactionId"}
    | {"senderSessionId", "recipientSessionId", "issueIdentifier"}
)
STRUCTURE = WORDS | IDS | {"timestamp"}
# A tool's own data, where a key called `sessionId` is no part of the trace's structure.
PAYLOADS = frozenset({"rawInput", "rawOutput", "toolResponse"})
NAME_KEYS = {"value": "name", "Value": "Name"}


def redact_value(value: Any, redactor: Redactor) -> Any:
    """Return a redacted copy of a decoded line, or of any part of one."""
    return JsonRedactor(redactor).value(value)


class JsonRedactor:
    """Copies a value. Each string goes through `text`, with the name that it stands under."""

    def __init__(self, redactor: Redactor) -> None:
        self.redactor = redactor

    def value(self, value: Any, name: str = "", in_payload: bool = False) -> Any:
        if isinstance(value, str):
            return self.text(value, name)
        if isinstance(value, dict):
            return self.fields(value, in_payload)
        if isinstance(value, list):
            return [
                self.value(item, _flag(previous, item) or name, in_payload)
                for previous, item in zip([None, *value], value, strict=False)
            ]
        return value

    def text(self, text: str, name: str) -> str:
        hits = named_hits(text, name, self.redactor)
        return replace_hits(text, hits) if hits else text

    def fields(self, fields: dict[str, Any], in_payload: bool) -> dict[str, Any]:
        return {
            key: item if is_kept(fields, key, in_payload) else self.field(fields, key, in_payload)
            for key, item in fields.items()
        }

    def field(self, fields: dict[str, Any], key: str, in_payload: bool) -> Any:
        return self.value(fields[key], _name_of(fields, key), in_payload or key in PAYLOADS)


def is_kept(fields: dict[str, Any], key: str, in_payload: bool) -> bool:
    if key == "data":
        # Base64 can spell a token by chance, and a placeholder would break the picture.
        return fields.get("type") in ("image", "audio") and "mimeType" in fields
    return key in STRUCTURE and not in_payload and isinstance(fields[key], str)


def _name_of(fields: dict[str, Any], key: str) -> str:
    """Return a value's name. Variables and headers are often {"name": ..., "value": ...}."""
    name = fields.get(NAME_KEYS[key]) if key in NAME_KEYS else key
    return name if isinstance(name, str) else key


def _flag(previous: object, item: object) -> str | None:
    """Return the flag that `item` is the value of, in a list of command-line arguments."""
    if isinstance(previous, str) and previous.startswith("--") and isinstance(item, str):
        return None if item.startswith("-") or "=" in previous else previous
    return None


def named_hits(text: str, name: str, redactor: Redactor) -> list[Hit]:
    """Return the secrets in a string that stands under `name`, which may make all of it one."""
    header, meaning = _meaning_of(name[-LONGEST_NAME:])
    if header:
        # The rules know a header's value only after its name.
        shift, hits = len(f"{header}: "), redactor.find(f"{header}: {text}")
        return [Hit(kind, max(0, at - shift), end - shift) for kind, at, end in hits if end > shift]
    hits = redactor.find(text)
    if meaning is None or re.search(PLACEHOLDER, text):
        return hits
    if is_secret_literal(meaning, text.encode(errors="surrogatepass")):
        return [Hit(hits[0].kind if hits else meaning.kind, 0, len(text))]
    return hits


@lru_cache(maxsize=4096)
def _meaning_of(name: str) -> tuple[str | None, SecretName | None]:
    """Return the HTTP header that a name ends in, and the kind of secret that it marks."""
    return next(filter(name.lower().endswith, HEADER_NAMES), None), secret_name(name)
