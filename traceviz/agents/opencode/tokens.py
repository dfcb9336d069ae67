"""The tokens that OpenCode records for a request."""

from typing import Any

from traceviz.agents.json_lines import has_bad_count, whole_number
from traceviz.agents.opencode.objects import fields
from traceviz.agents.opencode.wire import Tokens

_LARGEST = 2**50


def tokens_of(recorded: Any) -> Tokens | None:
    """Return a request's tokens, or None for the zeros of one that never finished.

    The recorded `input` leaves out the cache. Whether `output` leaves out the reasoning depends on
    the version and the provider, so it is taken from `total` where there is one.
    """
    given, cache = fields(recorded), fields(fields(recorded).get("cache"))
    read, written = _count(cache.get("read")), _count(cache.get("write"))
    prompt = (_count(given.get("input")) or 0) + (read or 0) + (written or 0)
    output, reasoning = _count(given.get("output")) or 0, _count(given.get("reasoning")) or 0
    if total := _count(given.get("total")):
        output = max(output, total - prompt)
    elif reasoning > output:
        output += reasoning
    return Tokens(prompt, output, read, written) if prompt or output else None


def loses_count(recorded: Any) -> bool:
    """Return whether `tokens_of` leaves out a count that is there."""
    given, cache = fields(recorded), fields(fields(recorded).get("cache"))
    own = map(given.get, ("input", "output", "reasoning"))
    return has_bad_count(*own, cache.get("read"), cache.get("write"))


def _count(value: Any) -> int | None:
    number = value if type(value) is int else whole_number(value)
    return number if number is not None and 0 <= number < _LARGEST else None
