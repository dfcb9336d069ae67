"""Encodes and decodes JSON, keeping lone surrogates.

A chunk cut inside an emoji ends in half a surrogate pair. msgspec refuses those, so such a value
goes through the standard library and is stored as an escape, for the reader to rejoin.
"""

import json
import os
from collections.abc import Mapping
from typing import Any

import msgspec


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a value of type {type(value).__name__} has no JSON form")


_encode = msgspec.json.Encoder(enc_hook=_plain).encode
_decode = msgspec.json.Decoder().decode


def encode_json(value: object) -> bytes:
    """Encode as compact UTF-8. NaN and the infinities become null."""
    try:
        return _encode(value)
    except UnicodeEncodeError:
        text = json.dumps(msgspec.to_builtins(value, str_keys=True, enc_hook=_plain))
        finite = json.loads(text, parse_constant=lambda name: None)
        text = json.dumps(finite, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="backslashreplace")


def decode_json(data: bytes) -> Any:
    """Decode UTF-8 JSON. Raises `ValueError` if it is not, and `RecursionError` if too deep."""
    try:
        return _decode(data)
    except msgspec.DecodeError:
        return json.loads(data.decode())
