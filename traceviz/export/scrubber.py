"""Redacts a JSON value for sharing: its strings, and also its keys, ids and blobs.

A line stays readable whatever is removed: the format's own words are kept, and ids that differed
still differ.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from types import NoneType
from typing import Any

from traceviz.export.call_secrets import CallSecrets
from traceviz.export.text_scrubber import SHORTEST_LEARNED, Removal, TextScrubber
from traceviz.redaction import blobs
from traceviz.redaction.json_values import (
    IDS,
    NAME_KEYS,
    PAYLOADS,
    STRUCTURE,
    WORDS,
    JsonRedactor,
    is_kept,
)
from traceviz.redaction.names import SecretName, secret_name
from traceviz.redaction.redactor import placeholder

_WORDS = WORDS | {"sort", "severity", "origin", "reason"}
_IDS = IDS | {"agentId", "spawns", "key", "callId"}
# `source` is where an import takes up again.
_IMPORT_IDS = IDS | {"source", "forkedFrom"}
_IS_WORD = re.compile(r"[a-z_][A-Za-z_/]{0,31}").fullmatch
_IS_TIME = re.compile(r"[\d\sTWZtz:.,+-]{1,40}").fullmatch
# Ids and paths recur on many lines, and a run reads the same file or prints the same output again.
_CACHED_CHARS, _CACHED_TEXTS = 2_000_000, 20_000
_SEEN_TEXTS = 50_000
_LONGEST_ARGUMENT = 4096
_LONGEST_REMEMBERED = 200

_Field = tuple[str, str | type]


class Cleaned(str):
    """A piece of a longer text that was cleaned whole, and so is not cleaned again."""


class _SecretCollector(JsonRedactor):
    def __init__(self, texts: TextScrubber) -> None:
        self._texts = texts
        self._seen: set[int] = set()
        # The keys met so far that tell nothing themselves, and that name their own values.
        self._plain_keys: set[str] = set()

    def value(self, value: Any, name: str = "", in_payload: bool = False) -> Any:
        if type(value) is list and len(value) > 1 and all(map(_is_argument, value)):
            # One item can name the next, in a header's pair or among a command's arguments.
            self._texts.learn_secrets(json.dumps(value, ensure_ascii=False), "")
        return super().value(value, name, in_payload)

    def text(self, text: str, name: str) -> str:
        if len(text) >= SHORTEST_LEARNED and (key := hash((text, name))) not in self._seen:
            if len(self._seen) >= _SEEN_TEXTS:
                self._seen.clear()
            self._seen.add(key)
            self._texts.learn(text, name)
        return text

    def fields(self, fields: dict[str, Any], in_payload: bool) -> dict[str, Any]:
        """Look at each field, but for those that are sure to tell nothing new, as most are."""
        seen, plain_keys = self._seen, self._plain_keys
        for key, item in fields.items():
            if key in plain_keys:
                if (kind := type(item)) is str:
                    if len(item) < SHORTEST_LEARNED or hash((item, key)) in seen:
                        continue
                    if key in STRUCTURE and not in_payload:
                        continue
                elif kind is dict and key != "data":
                    self.fields(item, in_payload or key in PAYLOADS)
                    continue
                elif item is None or kind is bool or (kind is int and not in_payload):
                    continue
            if not is_kept(fields, key, in_payload):
                self.field(fields, key, in_payload)
        return fields

    def field(self, fields: dict[str, Any], key: str, in_payload: bool) -> Any:
        if key not in self._plain_keys:
            if not _IS_WORD(key):
                self.text(key, "")
            if key not in NAME_KEYS and len(self._plain_keys) < _SEEN_TEXTS:
                self._plain_keys.add(key)
        if in_payload and _is_secret_number(fields[key], key):
            return self.text(str(fields[key]), key)
        return None if blobs.is_opaque(fields, key) else super().field(fields, key, in_payload)


class Scrubber(JsonRedactor):
    """Learns a run's secrets, and then copies values without them. `tell` gets each removal."""

    def __init__(
        self, texts: Iterable[str] = (), patterns: Iterable[str] = (), *, keep_images: bool = False
    ) -> None:
        self.texts = TextScrubber(texts, patterns, keep_images=keep_images)
        self.tell: Callable[[Removal], None] = lambda _: None
        self.calls = CallSecrets(self.add_secret)
        self._collector = _SecretCollector(self.texts)
        self._cache: dict[tuple[str, str], tuple[list[str], list[Removal]]] = {}
        self._cached_chars = 0
        # The fields that came out as they went in, outside a tool's data and inside it. Each is a
        # key with a short text, or with the type of any other value.
        self._unchanged: tuple[set[_Field], set[_Field]] = set(), set()
        self._names: dict[str, str] = {}
        self._names_given: dict[str, int] = {}

    def learn(self, value: Any) -> None:
        """Remember a value's secrets and user names, to remove them wherever else they occur."""
        self._forget_results()
        self._collector.value(value)

    def add_secret(self, secret: str, kind: str = "secret") -> None:
        self._forget_results()
        self.texts.add_secret(secret, kind)

    def _forget_results(self) -> None:
        for results in (self._cache, *self._unchanged):
            results.clear()

    def clean(self, value: Any) -> Any:
        return self.value(value)

    def clean_pieces(self, pieces: Sequence[str]) -> list[str]:
        return self._told(*self.texts.clean(pieces, "text"))

    def text(self, text: str, name: str) -> str:
        if type(text) is Cleaned:
            return str(text)
        if (known := self._cache.get((text, name))) is None:
            known = self.texts.clean([text], name)
            self._cached_chars += len(text)
            if len(self._cache) >= _CACHED_TEXTS or self._cached_chars > _CACHED_CHARS:
                self._cache.clear()
                self._cached_chars = 0
            self._cache[text, name] = known
        return self._told(*known)[0] if known[1] else text

    def fields(self, fields: dict[str, Any], in_payload: bool) -> dict[str, Any]:
        """Copy an object. Most of its fields were met before, and are not looked at again."""
        if fields.get("type") not in blobs.BLOCK_TYPES:
            unchanged, is_media = self._unchanged[in_payload], False
        else:
            unchanged, is_media = set(), blobs.is_media(fields)
        if is_media and not self.texts.keep_images:
            self.tell(Removal("image", "content", ""))
            return {"type": "text", "text": placeholder("image")}
        copy = {}
        for key, item in fields.items():
            kind = type(item)
            if (key, item if kind is str else kind) in unchanged:
                if kind is dict:
                    item = self.fields(item, in_payload or key in PAYLOADS)
                copy[key] = item
            elif is_media and key in ("data", "source"):
                copy[key] = item
            elif blobs.is_opaque(fields, key):
                self.tell(Removal("blob", key, ""))
            else:
                safe_key = key if not in_payload and _IS_WORD(key) else self._name(key, "key")
                cleaned = copy[safe_key] = self.field(fields, key, in_payload)
                if safe_key == key and key not in NAME_KEYS:
                    _note_unchanged(unchanged, key, item, cleaned)
        return copy

    def field(self, fields: dict[str, Any], key: str, in_payload: bool) -> Any:
        item = fields[key]
        if in_payload:
            if _is_secret_number(item, key):
                cleaned = self.text(str(item), key)
                return item if cleaned == str(item) else cleaned
        elif type(item) is str:
            if (key in _WORDS and _IS_WORD(item)) or (key == "timestamp" and _IS_TIME(item)):
                return item
            if key in _IDS:
                return self._name(item, "id")
        return super().field(fields, key, in_payload)

    def _name(self, name: str, field: str) -> str:
        """Clean a key or an id. Two that differed only in what was removed get a number."""
        cleaned = self.text(name, f"({field})")
        if cleaned != name and name not in self._names:
            count = self._names_given[cleaned] = self._names_given.get(cleaned, 0) + 1
            self._names[name] = cleaned if count == 1 else f"{cleaned}-{count}"
        return name if cleaned == name else self._names[name]

    def _told(self, pieces: list[str], removals: list[Removal]) -> list[str]:
        for removal in removals:
            self.tell(removal)
        return pieces


class SecretScrubber(Scrubber):
    """Removes only secrets. Paths, names, images and the ids that pair lines stay as they are."""

    def __init__(self) -> None:
        super().__init__()
        self.texts.secrets_only = True

    def fields(self, fields: dict[str, Any], in_payload: bool) -> dict[str, Any]:
        is_media, copy = blobs.is_media(fields), {}
        for key, item in fields.items():
            is_structure = not in_payload and key in _IMPORT_IDS and type(item) in (str, list)
            if is_structure or (is_media and key in ("data", "source")):
                copy[key] = item
            else:
                safe_key = key if not in_payload and _IS_WORD(key) else self._name(key, "key")
                copy[safe_key] = self.field(fields, key, in_payload)
        return copy


def _note_unchanged(unchanged: set[_Field], key: str, item: Any, cleaned: Any) -> None:
    """Remember a field if the next of its like is sure to come out the same."""
    if len(unchanged) >= _CACHED_TEXTS:
        unchanged.clear()
    if type(item) is str:
        if cleaned is item and len(item) <= _LONGEST_REMEMBERED:
            unchanged.add((key, item))
    elif type(item) in (dict, bool, NoneType) or (type(item) is int and not _names_password(key)):
        unchanged.add((key, type(item)))


def _is_argument(item: Any) -> bool:
    return type(item) is str and len(item) <= _LONGEST_ARGUMENT and item.isprintable()


def _is_secret_number(value: Any, key: str) -> bool:
    name = _names_password(key) if type(value) is int else None
    return name is not None and len(str(value)) >= name.shortest


def _names_password(key: str) -> SecretName | None:
    name = secret_name(key[-80:])
    return name if name and name.kind == "password" else None
