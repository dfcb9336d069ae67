"""Tokens and cost, each counted once from the several places that record them."""

from collections import Counter
from typing import Any

from traceviz.agents.copilot.wire import Counts, count, fields
from traceviz.agents.json_lines import convert, has_bad_count
from traceviz.model.requests import Usage

# GitHub bills in AI credits of one cent, and the log counts billionths of one.
_NANO_CREDITS_PER_USD = 10**11


def usage_of(given: Counts) -> Usage:
    return Usage(
        count(given.input_tokens) or 0,
        count(given.output_tokens) or 0,
        count(given.cache_read_tokens),
        count(given.cache_write_tokens),
    )


def loses_count(given: Counts) -> bool:
    """Return whether `usage_of` leaves out a count that is there."""
    return has_bad_count(
        given.input_tokens, given.output_tokens, given.cache_read_tokens, given.cache_write_tokens
    )


def counts_by_model(metrics: Any) -> dict[str, Counts]:
    """Return the totals in a shutdown's `modelMetrics`."""
    return {
        model: convert(fields(fields(it).get("usage")), Counts)
        for model, it in fields(metrics).items()
    }


class TokenCounter:
    """Counts the tokens of the versions that write no usage record for each request.

    There a message gives only its output. The rest comes when the process shuts down, in totals
    by model, which go on from the previous process's in some versions and from zero in others.
    """

    def __init__(self) -> None:
        self._totals: dict[str, Usage] = {}
        # The output counted by model since those totals, and how much of it was this process's.
        self._output: Counter[str | None] = Counter()
        self._process_output = 0
        # For each agent, its latest request and that one's output. Several messages can share one.
        self._latest: dict[str | None, tuple[str, int]] = {}

    def begin_process(self) -> None:
        self._process_output = 0

    def of_message(self, output: int, model: str | None, request: str, agent: str | None) -> int:
        """Return how much of a message's output has not been counted yet."""
        previous, counted = self._latest.get(agent, ("", 0))
        new = max(0, output - counted) if request and request == previous else output
        self._latest[agent] = request, max(output, counted) if request == previous else output
        self._output[model] += new
        self._process_output += new
        return new

    def of_shutdown(self, counts: dict[str, Counts]) -> dict[str, Usage]:
        """Return, by model, what a shutdown's totals add to the tokens counted before."""
        totals = {model: usage_of(given) for model, given in counts.items()}
        if not any(usage.total for usage in totals.values()):
            return {}
        before = self._totals if self._is_continued_by(totals) else {}
        rises = {model: usage - before.get(model, Usage()) for model, usage in totals.items()}
        # A message may name its model in another way than the totals do, or not at all.
        uncounted = max(0, sum(rise.output for rise in rises.values()) - self._output.total())
        added = {}
        for model, rise in rises.items():
            output = min(uncounted, max(0, rise.output - self._output[model]))
            uncounted -= output
            if rise.input or output:
                read, write = (it and max(0, it) for it in (rise.cached_read, rise.cached_write))
                added[model] = Usage(rise.input, output, read, write)
        self._totals, self._output, self._process_output = totals, Counter(), 0
        return added

    def _is_continued_by(self, totals: dict[str, Usage]) -> bool:
        """Return whether the totals include the previous ones, going by which fits the output."""
        for model, old in self._totals.items():
            new = totals.get(model, Usage())
            if new.input < old.input or new.output < old.output:
                return False
        unexplained = sum(usage.output for usage in totals.values()) - self._process_output
        return 2 * unexplained >= sum(usage.output for usage in self._totals.values())


class CostCounter:
    """Follows the running total of billed credits. One that falls has started again."""

    def __init__(self) -> None:
        self._total = self._own = 0

    def inherit(self, total: Any) -> None:
        """Note a total that a fork copied. Its own totals go on from there."""
        self._total = count(total) or self._total

    def usd_at(self, total: Any) -> float | None:
        """Return the session's cost so far. A model on the user's own key bills no credits."""
        if not (credits := count(total)):
            return None
        self._own += credits - self._total if credits >= self._total else credits
        self._total = credits
        return self._own / _NANO_CREDITS_PER_USD
