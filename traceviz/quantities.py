"""Parses durations, sizes, counts and dollars as people type them."""

import math
import re

from traceviz.errors import TracevizError

_SECONDS = {"s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
_BYTES = {"b": 1} | {
    f"{prefix}{unit}": base**power
    for power, prefix in enumerate("kmgt", 1)
    for unit, base in (("b", 1000), ("", 1000), ("ib", 1024))
}
_TOKENS = {"": 1, "k": 1000, "m": 1_000_000}
_QUANTITY = re.compile(r"\s*(\d{1,15}(?:\.\d{1,9})?) ?([a-z]*)\s*", re.ASCII)


class BadQuantity(TracevizError, ValueError):
    """The text is not a quantity of the wanted kind."""


def parse_seconds(text: str, bare_unit: str = "") -> float:
    """Parse a duration. With no `bare_unit` it needs its own, as 30 could be seconds or days."""
    return _amount(text, _SECONDS, bare_unit, "a duration above zero, such as 90s, 15m, 24h or 30d")


def parse_bytes(text: str) -> int:
    return round(_amount(text, _BYTES, "", "a size above zero, such as 500MB or 1GiB"))


def parse_tokens(text: str) -> int:
    wanted = "a count above zero, such as 20000, 500k or 5M"
    return math.ceil(_amount(re.sub(r"[,_](?=\d{3})", "", text), _TOKENS, "", wanted))


def parse_dollars(text: str) -> float:
    bare = re.sub(r"^\s*\$|[,_](?=\d{3}\b)", "", text)
    try:
        return _amount("0" + bare if bare.startswith(".") else bare, {"": 1, "usd": 1}, "", "")
    except BadQuantity:
        raise BadQuantity(f"{text[:40]!r} is not dollars above zero, such as 5 or 0.50") from None


def _amount(text: str, units: dict[str, int], bare_unit: str, wanted: str) -> float:
    match = _QUANTITY.fullmatch(text.lower())
    if not (match and (match[2] or bare_unit) in units and float(match[1]) > 0):
        raise BadQuantity(f"{text[:40]!r} is not {wanted}")
    return float(match[1]) * units[match[2] or bare_unit]
