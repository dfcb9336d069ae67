"""Checks the traces for `doctor`: whether they still arrive, their losses, size and age."""

from collections.abc import Callable

from traceviz.text import plural, roughly
from traceviz.upkeep.checks import CLOCK_SLACK_MS, Result, warn_if
from traceviz.upkeep.trace_files import TraceFile, size_text


class TraceChecks:
    """One method for each check, given its threshold. With no readable trace, none is ok."""

    def __init__(self, traces: list[TraceFile], now_ms: int, missing: Result | None = None) -> None:
        self._traces = traces
        self._readable = [it for it in traces if it.digest.stats.format and not it.digest.error]
        self._now_ms = now_ms
        self._missing = missing or Result("warn", "not measured: no readable trace")

    def newest(self, limit_s: float) -> Result:
        if not self._readable:
            return self._missing
        if future := self._future():
            return future
        # By its lines too, since copying an old trace does not show that recording works.
        trace = max(self._readable, key=lambda it: it.digest.active_ms)
        advice = "If agents have run since, check that they record to this folder."
        return self._age(trace, trace.digest.active_ms, limit_s, advice)

    def unreadable(self, limit: float) -> Result:
        if broken := [it for it in self._traces if it.digest.error]:
            first = f"{broken[0].issue_id}: {broken[0].digest.error}"
            text = f"{plural(len(broken), 'whole trace')} unreadable, such as {first}"
            return Result("warn", text, "Correct its permissions, or move it out of the folder.")
        advice = "`traceviz stats` on a trace names the lines."
        return self._count("line", lambda it: it.digest.stats.unreadable_lines, limit, advice)

    def dropped(self, limit: float) -> Result:
        advice = "The trace's timeline shows where; look for a full or slow disk."
        return self._count("update", lambda it: it.digest.dropped, limit, advice)

    def size(self, limit: float) -> Result:
        if not self._readable:
            return self._missing
        size = sum(trace.size for trace in self._traces)
        text = f"{size_text(size)} in {plural(len(self._traces), 'trace')}"
        return warn_if(size > limit, text, "See `traceviz prune --max-size`.", size)

    def oldest(self, limit_s: float) -> Result:
        if not self._readable:
            return self._missing
        trace = min(self._readable, key=lambda it: it.touched_ms)
        age = self._age(trace, trace.touched_ms, limit_s, "See `traceviz prune --older-than`.")
        return (self._future() or age) if age.status == "ok" else age

    def _age(self, trace: TraceFile, at_ms: int, limit_s: float, advice: str) -> Result:
        age_ms = max(0, self._now_ms - at_ms)
        text = f"{roughly(age_ms)} old ({trace.issue_id})"
        return warn_if(age_ms > limit_s * 1000, text, advice, age_ms / 1000)

    def _future(self) -> Result | None:
        trace = max(self._readable, key=lambda it: it.touched_ms)
        if (ahead_ms := trace.touched_ms - self._now_ms) <= CLOCK_SLACK_MS:
            return None
        text = f"{trace.issue_id} is dated {roughly(ahead_ms)} in the future"
        return Result("warn", text, "Check this machine's clock, and the writer's.")

    def _count(
        self, noun: str, count_of: Callable[[TraceFile], int], limit: float, advice: str
    ) -> Result:
        if not self._readable:
            return self._missing
        count = sum(map(count_of, self._readable))
        text = f"{plural(count, noun)} in {plural(len(self._readable), 'trace')}"
        if count:
            text += f", most in {max(self._readable, key=count_of).issue_id}"
        return warn_if(count >= limit, text, advice, count)
