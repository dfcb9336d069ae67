"""The user's own prices, from a TOML file. They win over the list's."""

import os
from collections.abc import Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Annotated

import msgspec

from traceviz.errors import TracevizError
from traceviz.pricing.rates import Rates
from traceviz.text import one_line

VARIABLE = "TRACEVIZ_PRICES"
# What stands for the model of a request that names none.
NO_MODEL = "(no model)"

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


class UserPrices(dict[str | None, Rates | None]):
    """Gives the rates for any model's name, or None. The most specific pattern wins."""

    def __init__(self, patterns: Mapping[str, Rates]) -> None:
        ordered = sorted(patterns, key=lambda it: ("*" in it, -len(it)))
        # Only `*` is special: a name such as `opus[1m]` stands for itself.
        self._patterns = [
            (it.casefold().replace("[", "[[]").replace("?", "[?]"), patterns[it]) for it in ordered
        ]

    def __missing__(self, model: str | None) -> Rates | None:
        name = (model or NO_MODEL).casefold()
        fitting = (rates for pattern, rates in self._patterns if fnmatchcase(name, pattern))
        found = self[model] = next(fitting, None)
        return found


def default_path() -> str:
    folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(folder, "traceviz", "prices.toml")


def user_prices() -> UserPrices:
    """Return the prices as the file has them now. Raises `TracevizError` if it is bad."""
    named = os.environ.get(VARIABLE)
    path = named or default_path()
    try:
        with open(path, "rb") as file:
            return _parse(file.read())
    except OSError as error:
        if not named and not os.path.exists(path):
            return UserPrices({})
        problem = error.strerror or str(error)
    except ValueError as error:
        problem = str(error)
    raise TracevizError(one_line(f"cannot use the prices in {path}: {problem}"))


def usable_user_prices() -> UserPrices:
    """Return the prices, or none if the file is bad: a run must open all the same."""
    with suppress(TracevizError):
        return user_prices()
    return UserPrices({})


@lru_cache(maxsize=1)
def _parse(data: bytes) -> UserPrices:
    patterns = {}
    for name, table in msgspec.toml.decode(data.decode("utf-8-sig")).items():
        try:
            patterns[name] = msgspec.convert(table, _Entry).rates()
        except msgspec.ValidationError as error:
            is_split = isinstance(table, dict) and any(type(it) is dict for it in table.values())
            problem = 'put a model\'s name in quotes, as in ["gpt-5.4"]' if is_split else error
            raise ValueError(f"[{name[:60]}]: {problem}") from None
    return UserPrices(patterns)
