"""The tokens spent between the running totals that Codex reports."""

from typing import Any

from traceviz.agents.codex.wire import TokenInfo, Tokens
from traceviz.model.requests import Usage

_MAX_COUNTERS = 8


class TokenCounter:
    """Turns the running totals of `token_count` events into the tokens spent between them.

    Several totals can alternate in one file. A report belongs to the one that its latest request
    continues. Its `limit_id` only breaks a tie, since that can change while a total goes on.
    """

    def __init__(self, *, inherits: bool = False) -> None:
        # Each total with its `limit_id`, the most recently reported first.
        self._counters: list[tuple[Usage, Any]] = []
        self._inherits = inherits
        # Whether the agent has done anything that the next count could be for.
        self.is_own = False

    def spent(self, info: TokenInfo, limit_id: Any) -> Usage | None:
        if info.total_token_usage is None:
            return None
        total, latest = usage_of(info.total_token_usage), info.last_token_usage
        counters = self._counters
        if self._inherits and not counters:  # The count goes on from one in another file.
            counters.append((total, limit_id))
            return usage_of(latest) if self.is_own else None
        found = self._find(total, latest, limit_id)
        spent = total if found is None else total - counters.pop(found)[0]
        counters.insert(0, (total, limit_id))
        del counters[_MAX_COUNTERS:]
        return spent if spent.input or spent.output else None

    def _find(self, total: Usage, latest: Tokens, limit_id: Any) -> int | None:
        """Return the index of the counter that the total repeats or continues, if any."""
        now = total.input, total.output
        before = total.input - latest.input_tokens, total.output - latest.output_tokens
        for index, (known, _) in enumerate(self._counters):
            if (known.input, known.output) in (now, before):
                return index
        if before == (0, 0):
            return None
        lower = [  # Some requests went unreported.
            (known_id != limit_id, index)
            for index, (known, known_id) in enumerate(self._counters)
            if known.input <= total.input and known.output <= total.output
        ]
        return min(lower)[1] if lower else None


def usage_of(tokens: Tokens) -> Usage:
    cached = tokens.cached_input_tokens, tokens.cache_write_input_tokens
    return Usage(tokens.input_tokens, tokens.output_tokens, *cached)
