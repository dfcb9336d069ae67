"""Running counts over the run's actions, from which any window's are a subtraction."""

from typing import NamedTuple

from traceviz.analysis.scores.recovery import Episode
from traceviz.model.events import ToolCall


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
    """Without `windows` it has only the totals, in memory that stays flat."""

    def __init__(self, *, windows: bool = True) -> None:
        self.actions = self.recovered = 0
        self.calls: list[ToolCall] = []
        self._windows = windows
        self._episodes = 0
        self._episode_of_each_failure: list[Episode] = []
        self._positions: dict[ToolCall, int] = {}
        self._sums = [(0, 0, 0, 0)]

    @property
    def totals(self) -> Counts:
        return Counts(self.actions, *self._sums[-1], self._episodes, self.recovered)

    def add(self, call: ToolCall, episode: Episode | None, *, repeats: bool, on_goal: bool) -> None:
        """An action has an episode if it failed."""
        failed = episode is not None
        failures, repeated, both, matched = self._sums[-1]
        self._sums.append(
            (failures + failed, repeated + repeats, both + (failed and repeats), matched + on_goal)
        )
        self._episodes += episode is not None and episode.position == self.actions
        if self._windows:
            self._positions[call] = self.actions
            self.calls.append(call)
            if episode is not None:
                self._episode_of_each_failure.append(episode)
        else:
            del self._sums[0]
        self.actions += 1

    def position_of(self, call: ToolCall) -> int:
        return self._positions[call]

    def counts(self, start: int, stop: int, *, with_earlier_episodes: bool = False) -> Counts:
        """An episode belongs to the window in which it opens, or else to each that it fails in."""
        sums = (
            after - before
            for before, after in zip(self._sums[start], self._sums[stop], strict=True)
        )
        episodes = set(self._episode_of_each_failure[self._sums[start][0] : self._sums[stop][0]])
        closed = [e.closed for e in episodes if with_earlier_episodes or e.position >= start]
        return Counts._make((stop - start, *sums, len(closed), sum(closed)))
