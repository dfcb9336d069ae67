"""Tracks episodes. One opens at an action's first failure, and closes when that is mended."""

import re
from dataclasses import dataclass

from traceviz.analysis.actions import Action
from traceviz.analysis.rules.goal_drift import words_of

# A failure may be mended by a different action within this many.
_MENDING_ACTIONS = 3
_MAX_OPEN_EPISODES = 256
_MISTYPED = re.compile(
    r"not found|not recognized|no such file|unknown (?:command|option|flag)|unrecognized|usage:"
    r"|no module named|missing script|syntax error"
)


@dataclass(slots=True, eq=False)
class Episode:
    # The place, among all the run's actions, of the failure that opened it.
    position: int
    closed: bool = False


class RecoveryTracker:
    """One agent's open episodes."""

    def __init__(self) -> None:
        self.opened = self.mended = 0
        self._open: dict[int, Episode] = {}
        self._open_checks: dict[str, set[int]] = {}
        self._recent: list[Action] = []

    def add(self, action: Action, position: int) -> Episode | None:
        """Return the action's episode, if it failed. A weakened check mends nothing."""
        episode = None
        if action.failed:
            self.opened += action.key not in self._open
            episode = self._open[action.key] = self._open.pop(action.key, Episode(position))
            if action.check:
                self._open_checks.setdefault(action.check, set()).add(action.key)
            if len(self._open) > _MAX_OPEN_EPISODES:
                del self._open[oldest := next(iter(self._open))]
                for checks in self._open_checks.values():
                    checks.discard(oldest)
        elif self._open:
            keys = {action.key, *self._open_checks.pop(action.check or "", ())}
            keys.update(each.key for each in self._recent if each.failed and _mends(action, each))
            for key in keys & self._open.keys():
                self._open.pop(key).closed = not action.is_weakened
                self.mended += not action.is_weakened
        self._recent = [*self._recent[1 - _MENDING_ACTIONS :], action]
        return episode


def _mends(action: Action, failure: Action) -> bool:
    """Return whether a different action has done what the failed one was for."""
    if failure.command is None:
        return action.call.tool == failure.call.tool or (action.file or 0) == failure.file
    if action.command is None:
        return False
    is_alike = not words_of(action.command.core).isdisjoint(words_of(failure.command.core))
    if failure.call.exit_code == 127 or _MISTYPED.search(failure.text[:300].lower()):
        return failure.command.only_looks or not action.command.only_looks
    is_same_sort = action.command.only_looks == failure.command.only_looks
    return is_alike and is_same_sort and not failure.check
