"""A line's `usage`: the session's running total, whose input includes the cached tokens.

Lorenz takes a turn's tokens from this alone.
"""

from traceviz.capture.acp.values import Json, as_object

_INPUTS = ("inputTokens", "cachedReadTokens", "cachedWriteTokens")


class RunningTotal:
    def __init__(self) -> None:
        self._input = 0
        self._output = 0
        self._is_reported = False

    def after_update(self, update: Json) -> Json | None:
        """Lorenz's Codex bridge reports the total; its responses cover one model call each."""
        total = as_object(as_object(update.get("_meta")).get("symphony/totalUsage"))
        if not total:
            return None
        self._is_reported = True
        self._input, self._output = _sum(total, *_INPUTS), _sum(total, "outputTokens")
        return self._usage()

    def after_turn(self, response: Json) -> Json | None:
        own = as_object(response.get("usage"))
        if not self._is_reported:
            if not any(type(own.get(name)) is int for name in ("inputTokens", "outputTokens")):
                return None
            self._input += _sum(own, *_INPUTS)
            self._output += _sum(own, "outputTokens")
        return self._usage()

    def _usage(self) -> Json:
        total = self._input + self._output
        return {"inputTokens": self._input, "outputTokens": self._output, "totalTokens": total}


def _sum(tokens: Json, *names: str) -> int:
    counts = (tokens.get(name) for name in names)
    return sum(count for count in counts if type(count) is int and 0 <= count < 2**40)
