"""Tokens spent, from reports whose meaning depends on the bridge that ran the agent.

A line's `usage` is cumulative for its session, so spending is the difference from the last.
A turn's `response.usage` is that turn's own. Two bridges break these rules, and each is known
by a `_meta` key:

- `symphony/totalUsage` (Lorenz's Codex): `response.usage` covers the last model call only.
- `symphony/callUsage` alone (Lorenz's Claude): `usage` counts the input once per content block.

Newer agents send a `token_usage` update for each request, or a running `cumulativeUsage` that
takes in their subagents, or both. Of all these reports, a session counts only its most exact kind.
"""

from traceviz.agents.trace.wire import Meta, Response, Tokens
from traceviz.model.requests import Usage

_NOTHING = Usage()


class TokenCounter:
    """One session's counters. Each method gives the tokens that were not counted before."""

    def __init__(self) -> None:
        self._inflated = False
        self._has_totals = False
        self._reading = _NOTHING
        self._this_turn: Usage | None = None
        self._reports_requests = False
        # The last rise in `cumulativeUsage`, if the session sends that.
        self._last_rise: Usage | None = None

    def count_request(self, tokens: Tokens) -> Usage | None:
        usage, is_first = request_usage(tokens), not self._reports_requests
        self._reports_requests = self._has_totals = True
        is_counted = is_first and self._last_rise and self._last_rise.total == usage.total
        return None if is_counted else usage

    def count_cumulative(self, tokens: Tokens) -> Usage | None:
        if self._reports_requests:
            return None
        spent = self._count_reading(tokens, Meta(total_usage=tokens))
        if spent and spent.total:
            self._last_rise = spent
        return spent

    def count_line(self, tokens: Tokens, meta: Meta | None) -> Usage | None:
        has_better = self._reports_requests or self._last_rise
        return None if has_better else self._count_reading(tokens, meta)

    def _count_reading(self, tokens: Tokens, meta: Meta | None) -> Usage | None:
        totals = meta.total_usage if meta else None
        self._has_totals |= totals is not None
        self._inflated |= meta is not None and meta.call_usage is not None
        if self._inflated and not self._has_totals:
            return None
        if tokens.input_tokens is None and tokens.output_tokens is None:
            return None if tokens.total_tokens is None else self._count_total(tokens.total_tokens)
        last = self._reading
        if tokens.input_tokens is not None and tokens.input_tokens < last.input:
            last = _NOTHING  # The counter started again.
        self._reading = Usage(
            max(tokens.input_tokens or 0, last.input),
            max(tokens.output_tokens or 0, last.output),
            _highest(totals.cached_read_tokens if totals else None, last.cached_read),
            _highest(totals.cached_write_tokens if totals else None, last.cached_write),
        )
        spent = self._reading - last
        self._this_turn = (self._this_turn or _NOTHING) + spent
        return spent

    def _count_total(self, total: int) -> Usage:
        if total < self._reading.total:
            self._reading = _NOTHING  # The counter started again.
        spent = Usage(unsplit=total - self._reading.total)
        self._reading += spent
        self._this_turn = (self._this_turn or _NOTHING) + spent
        return spent

    def count_turn_end(self, response: Response | None) -> Usage | None:
        counted, self._this_turn = self._this_turn, None
        if self._has_totals or response is None or (own := _usage(response.usage)) is None:
            return None
        whole = max(own, _with_subagents(response), key=lambda usage: usage.total)
        if counted is None or self._inflated:
            self._reading += Usage(own.input, own.output, unsplit=own.unsplit)
            return whole - (counted or _NOTHING)
        if own.unsplit or own.input != counted.input:
            return None  # This agent's responses are not per turn, so its cached counts are not.
        return whole - Usage(own.input, own.output)


def request_usage(tokens: Tokens) -> Usage:
    """Convert the report of one request, whose input includes the cached tokens."""
    if tokens.input_tokens is None and tokens.output_tokens is None:
        return Usage(unsplit=tokens.total_tokens or 0)
    return Usage(
        tokens.input_tokens or 0,
        tokens.output_tokens or 0,
        tokens.cached_read_tokens,
        tokens.cached_write_tokens,
        cached_write_1h=min(tokens.cached_write_1h_tokens or 0, tokens.cached_write_tokens or 0),
    )


def is_summed(spent: Usage, meta: Meta | None) -> bool:
    """Return whether a rise in a session's count may be the work of several requests."""
    call = _usage(meta.call_usage) if meta else None
    return call is None or call.input != spent.input


def _usage(tokens: Tokens | None) -> Usage | None:
    """Convert a report of the protocol's, whose input leaves out the cached tokens."""
    if tokens is None:
        return None
    if tokens.input_tokens is None and tokens.output_tokens is None:
        return None if tokens.total_tokens is None else Usage(unsplit=tokens.total_tokens)
    read = _highest(tokens.cached_read_tokens, tokens.cached_input_tokens)
    write = _highest(tokens.cached_write_tokens, tokens.cache_write_input_tokens)
    fresh = tokens.input_tokens or 0
    return Usage(fresh + (read or 0) + (write or 0), tokens.output_tokens or 0, read, write)


def _with_subagents(response: Response) -> Usage:
    quota = response.meta and response.meta.quota
    models = (quota.model_usage or []) if quota else []
    return sum((_usage(model.token_count) or _NOTHING for model in models), _NOTHING)


def _highest(first: int | None, second: int | None) -> int | None:
    return second if first is None else max(first, second or 0)
