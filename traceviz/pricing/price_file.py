"""Parses the user's file of prices."""

from functools import lru_cache
from typing import Annotated

import msgspec

from traceviz.pricing.rates import Rates

_Price = Annotated[float, msgspec.Meta(ge=0, le=1e9)]


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    input: _Price
    output: _Price
    cache_read: _Price | None = None
    cache_write: _Price | None = None
    cache_write_1h: _Price | None = None

    def rates(self) -> Rates:
        read = self.input if self.cache_read is None else self.cache_read
        write = self.input if self.cache_write is None else self.cache_write
        hour = write if self.cache_write_1h is None else self.cache_write_1h
        return Rates(self.input, self.output, read, write, hour)


@lru_cache(maxsize=1)
def parse_prices(data: bytes) -> dict[str, Rates]:
    """Return the rates by name or pattern. Raises `ValueError` with the fault."""
    patterns = {}
    for name, table in msgspec.toml.decode(data.decode("utf-8-sig")).items():
        try:
            patterns[name] = msgspec.convert(table, _Entry).rates()
        except msgspec.ValidationError as error:
            is_split = isinstance(table, dict) and any(type(it) is dict for it in table.values())
            problem = 'put a model\'s name in quotes, as in ["gpt-5.4"]' if is_split else error
            raise ValueError(f"[{name[:60]}]: {problem}") from None
    return patterns
