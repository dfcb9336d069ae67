"""Running counts over the run's actions, from which any window's are a subtraction."""

from bisect import bisect_left
from typing import NamedTuple

from traceviz.analysis.recovery import Episode
from traceviz.timeline.events import ToolCall


class Counts(NamedTuple):
    actions: int = 0
    failures: int = 0
    # The same action with the same outcome as before; and those of them that failed.
    repeats: int = 0
    repeated_failures: int = 0
    on_goal: int = 0
    episodes: int = 0
    recovered: int = 0


class Ledger:
    def __init__(self) -> None:
        self.calls: list[ToolCall] = []
        self.episodes: list[Episode] = []
        self._positions: dict[ToolCall, int] = {}
        self._sums = [(0, 0, 0, 0)]

    def add(self, call: ToolCall, *, failed: bool, repeats: bool, on_goal: bool) -> None:
        failures, repeated, both, matched = self._sums[-1]
        self._sums.append(
            (failures + failed, repeated + repeats, both + (failed and repeats), matched + on_goal)
        )
        self._positions[call] = len(self.calls)
        self.calls.append(call)

    def position_of(self, call: ToolCall) -> int:
        return self._positions[call]

    def counts(self, start: int, stop: int) -> Counts:
        sums = (
            after - before
            for before, after in zip(self._sums[start], self._sums[stop], strict=True)
        )
        first, last = (
            bisect_left(self.episodes, at, key=lambda e: e.position) for at in (start, stop)
        )
        recovered = sum(episode.closed for episode in self.episodes[first:last])
        return Counts._make((stop - start, *sums, last - first, recovered))
