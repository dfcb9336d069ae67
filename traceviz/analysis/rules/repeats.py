"""Tracks repeats of an action with the same outcome, for `loop`, `blind_retry` and the scores."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from traceviz.analysis.actions import Action
from traceviz.model.events import ToolCall
from traceviz.shell import outputs

# A round is one run of the repeated action. A streak is a loop from this many.
LOOP_ROUNDS = 4
_POLL_ROUNDS = 20
_EXCUSED_POLL_ROUNDS = 50

_MAX_ACTIONS_BETWEEN_ROUNDS = 30
_MAX_OTHER_OUTCOMES_BETWEEN_ROUNDS = 2
_MAX_ACTIONS_BETWEEN_POLLS = 5


class Progress(Struct, frozen=True, gc=False):
    """How many actions, edits and possible changes of any kind an agent has made."""

    actions: int = 0
    edits: int = 0
    changes: int = 0


@dataclass(slots=True, eq=False)
class Streak:
    """The rounds of one action that had one outcome."""

    first: ToolCall
    last: Action
    # The agent's progress at the last round, and its last edit before the first.
    at: Progress
    last_change: Action | None
    rounds: int = 1
    # Runs of the same action, with another outcome, since its last round.
    others: int = 0
    # The longest stretch of rounds with nothing changed between, and the one that is under way.
    blind: list[ToolCall] = field(default_factory=list)
    unchanged: list[ToolCall] = field(default_factory=list)
    # For polling: whether it has since had a different answer.
    answered: bool = False
    # The most actions from one round to the next, and whether its last round followed a pass.
    longest_gap: int = 0
    outlasts_passes: bool = False

    @property
    def is_loop(self) -> bool:
        if self.last.failed:
            return self.rounds >= LOOP_ROUNDS
        # A sleep asks no question, so its silence says less.
        is_excused = self.answered or bool(self.last.command and self.last.command.only_waits)
        return self.rounds >= (_EXCUSED_POLL_ROUNDS if is_excused else _POLL_ROUNDS)


class RepeatTracker:
    """Groups one agent's actions into streaks, in constant time for each action."""

    def __init__(self) -> None:
        self.longest_failure = 0
        self._now = Progress()
        self._last_edit: Action | None = None
        # By sort of check, the count of actions when one last passed.
        self._passed_at: dict[str | None, int] = {}
        self._last_read: tuple[str | None, int] = None, 0
        # By action, the least recently run first.
        self._streaks: dict[int, list[Streak]] = {}
        # The streaks that have been a loop or a blind retry, as an ordered set.
        self.notable: dict[Streak, None] = {}

    def add_prompt(self) -> None:
        """Count a prompt as a change, since the user may have changed anything."""
        self._now = replace(self._now, changes=self._now.changes + 1)

    def add_action(self, action: Action) -> None:
        now = self._now
        action.is_repeat = action.outcome != "declined" and self._extend(action)
        edits, changes = now.edits + action.is_edit, now.changes + action.may_change_things
        self._now = Progress(now.actions + 1, edits, changes)
        if action.check and not action.failed:
            self._passed_at[action.check] = now.actions
        if action.is_edit and not action.is_scratch:
            self._last_edit = action
        elif action.call.tool_kind == "read" and action.outcome == "ok":
            self._last_read = action.file, now.actions
        while self._streaks:
            key, streaks = next(iter(self._streaks.items()))
            if now.actions - streaks[-1].at.actions <= _MAX_ACTIONS_BETWEEN_ROUNDS:
                break
            del self._streaks[key]

    def loops(self) -> list[Streak]:
        return [streak for streak in self.notable if streak.is_loop]

    def ongoing_loops(self) -> Iterator[Streak]:
        """Yield the loops that the agent has neither got out of nor left behind."""
        for streak in chain.from_iterable(self._streaks.values()):
            since = self._now.actions - streak.at.actions
            is_left = since > max(_MAX_ACTIONS_BETWEEN_POLLS + 1, 2 * streak.longest_gap)
            is_mended = self._has_passed_since(streak) and not streak.outlasts_passes
            if streak.is_loop and not (is_left or is_mended):
                yield streak

    def _has_passed_since(self, streak: Streak) -> bool:
        """Return whether its sort of check has passed since its last round, in whatever words."""
        return self._passed_at.get(streak.last.check, -1) > streak.at.actions

    def _extend(self, action: Action) -> bool:
        """Add the action to its streak, or begin one. Return whether it had one."""
        earlier = self._streaks.pop(action.key, [])
        same = next((each for each in earlier if self._continues(each, action)), None)
        kept = []
        for other in earlier:
            other.others += 1
            if other is same:
                continue
            if not other.last.failed:
                other.answered = not action.failed
            elif action.failed and other.others <= _MAX_OTHER_OUTCOMES_BETWEEN_ROUNDS:
                kept.append(other)
        streak = same or Streak(action.call, action, self._now, self._last_edit)
        if same:
            self._add_round(same, action)
        self._streaks[action.key] = [*kept, streak]
        if action.failed:
            self.longest_failure = max(self.longest_failure, streak.rounds)
        return same is not None

    def _continues(self, streak: Streak, action: Action) -> bool:
        last, now = streak.last, self._now
        edited = now.edits > streak.at.edits
        if last.failed != action.failed:
            return False
        if not action.failed:
            is_near = now.actions - streak.at.actions - 1 <= _MAX_ACTIONS_BETWEEN_POLLS
            if edited or not is_near:
                return False
        if last.text == action.text or last.masked == action.masked:
            return last.call.exit_code == action.call.exit_code or not action.failed
        # After an edit, or from a check, the same errors come with different lines around them.
        if action.failed and (edited or action.check):
            signature = outputs.error_signature(action.masked)
            return signature is not None and signature == outputs.error_signature(last.masked)
        return False

    def _add_round(self, streak: Streak, action: Action) -> None:
        last = streak.last
        is_unchanged = self._now.changes == streak.at.changes and action.exact_key == last.exact_key
        # Reading a file can be what a failed edit of it lacked.
        read_path, read_at = self._last_read
        is_unchanged &= not (action.file == read_path and read_at > streak.at.actions)
        # Calls that were made together were not a response to each other's failure.
        followed = not (last.call.end and action.call.time and action.call.time < last.call.end)
        if action.failed and is_unchanged and followed and streak.rounds < LOOP_ROUNDS:
            streak.unchanged = [*(streak.unchanged or [last.call]), action.call]
            streak.blind = max(streak.blind, streak.unchanged, key=len)
        else:
            streak.unchanged = []
        streak.longest_gap = max(streak.longest_gap, self._now.actions - streak.at.actions)
        streak.outlasts_passes = self._has_passed_since(streak)
        streak.last, streak.at, streak.others = action, self._now, 0
        streak.rounds += 1
        if streak.blind or streak.is_loop:
            self.notable[streak] = None
