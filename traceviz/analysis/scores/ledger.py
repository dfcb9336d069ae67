"""Running counts over the run's actions, from which any window's are a subtraction."""

from collections import defaultdict
from collections.abc import Iterable
from operator import sub
from typing import NamedTuple

from traceviz.analysis.actions import Action, agent_key
from traceviz.analysis.rules.rule import RunState
from traceviz.analysis.scores.recovery import Episode, RecoveryTracker
from traceviz.model.diagnosis import Finding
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
    """Counts actions as they come. Without `windows` it has only the totals, in flat memory."""

    def __init__(self, *, windows: bool = True) -> None:
        self.calls: list[ToolCall] = []
        self.positions: dict[ToolCall, int] = {}
        self._windows = windows
        self._recoveries: dict[object, RecoveryTracker] = defaultdict(RecoveryTracker)
        self._episode_of_each_failure: list[Episode] = []
        # The first five `Counts`, after each action.
        self._sums = [(0, 0, 0, 0, 0)]

    @property
    def has_goal(self) -> bool:
        return self._sums[-1][-1] > 0

    def add(self, action: Action) -> None:
        position, failures, repeats, both, on_goal = self._sums[-1]
        episode = self._recoveries[agent_key(action.call)].add(action, position)
        failed, is_repeat = episode is not None, action.is_repeat
        failures, repeats, both = failures + failed, repeats + is_repeat, both + failed * is_repeat
        self._sums.append((position + 1, failures, repeats, both, on_goal + action.on_goal))
        if self._windows:
            self.positions[action.call] = position
            self.calls.append(action.call)
            if episode is not None:
                self._episode_of_each_failure.append(episode)
        else:
            del self._sums[0]

    def totals(self, run: RunState, findings: Iterable[Finding]) -> Counts:
        """Count the whole run. A call that hung is a failure that was never mended."""
        hangs = {it.first_event for it in findings if it.kind == "hang" and it.severity != "info"}
        hung = sum(action.call.id in hangs for action, _ in run.open_calls)
        actions, failures, repeats, both, on_goal = self._sums[-1]
        episodes = sum(each.opened for each in self._recoveries.values()) + hung
        recovered = sum(each.mended for each in self._recoveries.values())
        return Counts(actions + hung, failures + hung, repeats, both, on_goal, episodes, recovered)

    def counts(self, start: int, stop: int, *, with_earlier_episodes: bool = False) -> Counts:
        """Count a window. An episode belongs to the one it opens in, or to each it fails in."""
        before, after = Counts(*self._sums[start]), Counts(*self._sums[stop])
        episodes = set(self._episode_of_each_failure[before.failures : after.failures])
        closed = [e.closed for e in episodes if with_earlier_episodes or e.position >= start]
        sums = Counts(*map(sub, after, before))
        return sums._replace(episodes=len(closed), recovered=sum(closed))
