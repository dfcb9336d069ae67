"""Runs that spend round sums."""

from pathlib import Path

from tests.support import claude
from tests.support.lines import notify

# For a million tokens of input, Haiku takes $1, and Sonnet $3, or $6 with a long context.
HAIKU, SONNET = "claude-haiku-4-5", "claude-sonnet-4-5"


def reply(tokens=100_000, model=HAIKU, at=None, **fields):
    """A Claude Code response that spent only fresh input."""
    fields |= {"timestamp": at} if at else {}
    return claude.assistant("Done", stop="end_turn", usage=(tokens, 0, 0, 0), model=model, **fields)


def request(tokens=100_000, model=HAIKU, session="s1", **fields):
    """A trace's line for one request."""
    usage = {"inputTokens": tokens, "outputTokens": 0, "model": model, **fields}
    return notify("usage_update", session, {"traceviz": {"version": 1, "usage": usage}})


def charged(amount, currency="USD", session="s1"):
    return notify("usage_update", session, cost={"amount": amount, "currency": currency})


def give_prices(text):
    path = Path.home() / ".config/traceviz/prices.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path
