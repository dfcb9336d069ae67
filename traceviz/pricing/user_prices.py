"""The user's own prices, from a TOML file. They win over the list's."""

import os
from collections.abc import Mapping
from contextlib import suppress
from fnmatch import fnmatchcase

from traceviz.errors import TracevizError
from traceviz.pricing.rates import Rates
from traceviz.text import one_line

VARIABLE = "TRACEVIZ_PRICES"
# What stands for the model of a request that names none.
NO_MODEL = "(no model)"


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
            from traceviz.pricing.price_file import parse_prices  # Few users have the file.

            return UserPrices(parse_prices(file.read()))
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
