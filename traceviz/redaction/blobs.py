"""Finds encoded data, which cannot be checked: images, audio, signatures, encrypted reasoning."""

import re
from collections.abc import Iterator
from typing import Any

from traceviz.redaction.rule import Hit

# One of these is in any JSON, in lower case, that holds a blob.
HINTS = (b"image", b"audio", b"base64", b"blob", b"signature", b"encrypted", b"redacted_thinking")

_MEDIA = ("image", "input_image", "audio")
# In a content block of any other type, whether a field is a blob depends on that field alone.
BLOCK_TYPES = (*_MEDIA, "redacted_thinking", "thinking", "base64")
_PAYLOAD_KEYS = ("data", "source", "file", "image_url")
_ENCODED = re.compile(r"[\w+/=\r\n-]{16,}", re.ASCII)
_DATA_URL = re.compile(r"data:(\w+)/[\w.+-]+(?:;[\w=-]+){0,3};base64,([A-Za-z0-9+/=]{40,})")
_IN_TEXT = re.compile(r'(?:signature|encrypted_content)\\*": ?\\*"([\w+/=-]{60,})', re.ASCII)


def is_media(fields: dict[str, Any]) -> bool:
    """Tell whether a content block holds a picture or a sound, in any agent's spelling."""
    return fields.get("type") in _MEDIA and any(fields.get(key) for key in _PAYLOAD_KEYS)


def is_opaque(fields: dict[str, Any], key: str) -> bool:
    """Tell whether a field is encoded data. `signature` is common in code, so it must look so."""
    if not isinstance(value := fields[key], str):
        return False
    name = key.lower().replace("_", "")
    if name == "encryptedcontent" or (key == "data" and fields.get("type") == "redacted_thinking"):
        return True
    if name.endswith("signature"):
        return fields.get("type") == "thinking" or _is_encoded(value)
    return (name in ("blob", "base64") or fields.get("type") == "base64") and _is_encoded(value)


def _is_encoded(value: str) -> bool:
    return bool(_ENCODED.fullmatch(value)) and not (value.isidentifier() and value.islower())


def blobs_in(text: str, *, keep_images: bool) -> Iterator[Hit]:
    """Yield the encoded data in a text: data URLs, signatures and encrypted content."""
    for match in _DATA_URL.finditer(text) if ";base64," in text else ():
        if match[1] != "image" or not keep_images:
            yield Hit("image" if match[1] == "image" else "blob", *match.span(2))
    if "signature" in text or "encrypted_content" in text:
        yield from (Hit("blob", *match.span(1)) for match in _IN_TEXT.finditer(text))
