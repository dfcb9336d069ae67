"""The records that only `claude -p --output-format stream-json` prints."""

from typing import Any

from msgspec import Struct

from traceviz.agents.claude.usage import usage_of
from traceviz.agents.claude.wire import Tokens
from traceviz.agents.json_lines import Amount, Count
from traceviz.model.requests import Usage
from traceviz.model.updates import At, TurnEnded

_CAUSES = {
    "error_max_turns": "It reached the limit on turns",
    "error_max_budget_usd": "It reached the limit on cost",
    "error_during_execution": "An error ended it",
}


class Result(Struct):
    """The record that ends a turn. Its `subtype` can be `success` though `is_error` is set."""

    subtype: str = "success"
    is_error: bool | None = None
    result: Any = None
    errors: Any = None
    terminal_reason: str | None = None
    duration_ms: Count | None = None
    total_cost_usd: Amount | None = None
    usage: Tokens | None = None

    def ending(self, at: At) -> TurnEnded:
        reason = self.terminal_reason or self.subtype
        if reason.startswith("aborted"):
            return TurnEnded(*at, "cancelled", reason, "Interrupted", self.duration_ms)
        if not self.is_error and self.subtype == "success":
            return TurnEnded(*at, "completed", "end_turn", "", self.duration_ms)
        told = self.errors if isinstance(self.errors, list) else []
        text = "\n".join(map(str, filter(None, [_CAUSES.get(self.subtype), self.result, *told])))
        return TurnEnded(*at, "failed", reason, text or reason, self.duration_ms)

    def uncounted(self, counted: Usage) -> Usage | None:
        """Return what its total adds to the responses' counts, which lack most of the output."""
        total = usage_of(self.usage) if self.usage else counted
        if total.input > counted.input and total.output >= counted.output:
            return total - counted
        return Usage(0, total.output - counted.output) if total.output > counted.output else None
