"""The same action with the same outcome: loops, endless polling and blind retries."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from traceviz.analysis import outputs, settings
from traceviz.analysis.actions import Action
from traceviz.analysis.wording import evidence_in, in_time, quoted, with_error
from traceviz.model.diagnosis import Finding, Severity, time_of
from traceviz.model.events import ToolCall, spanned_ms
from traceviz.model.times import elapsed_ms


class Moment(NamedTuple):
    """How many actions, edits and possible changes of any kind the agent had made by then."""

    actions: int = 0
    edits: int = 0
    changes: int = 0


@dataclass(slots=True, eq=False)
class Streak:
    first: ToolCall
    last: Action
    at: Moment
    last_change: Action | None
    rounds: int = 1
    # Runs of the same action, with another outcome, since its last round.
    others: int = 0
    # The longest stretch of rounds with nothing changed between, and the one that is under way.
    blind: list[ToolCall] = field(default_factory=list)
    unchanged: list[ToolCall] = field(default_factory=list)
    # For polling: whether it has since had a different answer.
    answered: bool = False

    @property
    def is_loop(self) -> bool:
        if self.last.failed:
            return self.rounds >= settings.LOOP_ROUNDS
        # Pausing is no question, so its silence says less.
        is_excused = self.answered or bool(self.last.command and self.last.command.only_waits)
        return self.rounds >= (
            settings.ANSWERED_POLL_ROUNDS if is_excused else settings.POLL_ROUNDS
        )


class Repeats:
    """One agent's repetition. An action costs the same however many came before it."""

    def __init__(self) -> None:
        self.longest_failure = 0
        self._now = Moment()
        self._last_edit: Action | None = None
        self._last_read: tuple[str | None, int] = None, 0
        # By action, the least recently run first.
        self._streaks: dict[int, list[Streak]] = {}
        self._notable: dict[Streak, None] = {}

    def interrupt(self) -> None:
        """The user spoke, and may have changed anything."""
        self._now = self._now._replace(changes=self._now.changes + 1)

    def add(self, action: Action) -> bool:
        """Say whether it repeats an earlier action and its outcome."""
        now = self._now
        repeats = action.outcome != "declined" and self._extend(action)
        self._now = Moment(
            now.actions + 1, now.edits + action.is_edit, now.changes + action.may_change_things
        )
        if action.is_edit:
            self._last_edit = action
        elif action.call.tool_kind == "read" and action.outcome == "ok":
            self._last_read = action.path, now.actions
        while self._streaks:
            key, streaks = next(iter(self._streaks.items()))
            if now.actions - streaks[-1].at.actions <= settings.MAX_ACTIONS_BETWEEN_ROUNDS:
                break
            del self._streaks[key]
        return repeats

    def loops(self) -> list[Streak]:
        return [streak for streak in self._notable if streak.is_loop]

    def ongoing(self) -> Iterator[Streak]:
        """The loops that another round would continue."""
        return (each for streaks in self._streaks.values() for each in streaks if each.is_loop)

    def findings(self) -> Iterator[Finding]:
        for streak in self._notable:
            if streak.is_loop:
                yield loop_finding(streak)
            elif streak.blind:
                yield _blind_retry(streak)

    def _extend(self, action: Action) -> bool:
        earlier = self._streaks.pop(action.key, [])
        same = next((each for each in earlier if self._continues(each, action)), None)
        kept = []
        for other in earlier:
            other.others += 1
            if other is not same and not other.last.failed:
                other.answered = not action.failed
            elif (
                other is not same
                and action.failed
                and other.others <= settings.MAX_OTHER_OUTCOMES_BETWEEN_ROUNDS
            ):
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
            is_near = now.actions - streak.at.actions - 1 <= settings.MAX_ACTIONS_BETWEEN_POLLS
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
        is_unchanged &= not (
            action.path == self._last_read[0] and self._last_read[1] > streak.at.actions
        )
        # Calls that were made together were not a response to each other's failure.
        followed = not (last.call.end and action.call.time and action.call.time < last.call.end)
        if action.failed and is_unchanged and followed and streak.rounds < settings.LOOP_ROUNDS:
            streak.unchanged = [*(streak.unchanged or [last.call]), action.call]
            streak.blind = max(streak.blind, streak.unchanged, key=len)
        else:
            streak.unchanged = []
        streak.last, streak.at, streak.others = action, self._now, 0
        streak.rounds += 1
        if streak.blind or streak.is_loop:
            self._notable[streak] = None


def loop_finding(streak: Streak) -> Finding:
    return _failing_loop(streak) if streak.last.failed else _polling_loop(streak)


def _loop(streak: Streak, severity: Severity, summary: str, suggestion: str) -> Finding:
    last, change = streak.last, streak.last_change
    return Finding(
        kind="loop",
        severity=severity,
        first_event=streak.first.id,
        last_event=last.call.id,
        timestamp=time_of(last.call),
        time_lost_ms=spanned_ms(streak.first, last.call),
        summary=summary,
        evidence=evidence_in(last.text),
        suggestion=suggestion,
        session_id=last.call.session,
        subject=last.label,
        rounds=streak.rounds,
        last_change_event=change.call.id if change else None,
    )


def _failing_loop(streak: Streak) -> Finding:
    last, lost = streak.last, spanned_ms(streak.first, streak.last.call)
    how_often = f"{streak.rounds:,} times{in_time(lost)}"
    summary = f"{quoted(last.label)} failed {how_often}{with_error(last.text)}."
    suggestion = "The error never changed, so look for its cause outside what was tried"
    if (change := streak.last_change) is not None:
        what = quoted(change.call.relative(change.path) if change.path else change.label)
        summary += f" The last change before it began was {'to ' if change.path else ''}{what}."
        suggestion += f", beginning with {what}"
    is_long = (
        streak.rounds >= settings.CRITICAL_LOOP_ROUNDS or (lost or 0) >= settings.CRITICAL_LOST_MS
    )
    return _loop(streak, "critical" if is_long else "warning", summary, f"{suggestion}.")


def _polling_loop(streak: Streak) -> Finding:
    last, lost = streak.last, spanned_ms(streak.first, streak.last.call)
    result = "gave the same result" if last.text.strip() else "gave nothing"
    is_long = (
        streak.rounds >= settings.ANSWERED_POLL_ROUNDS or (lost or 0) >= settings.CRITICAL_LOST_MS
    )
    return _loop(
        streak,
        "critical" if is_long and not streak.answered else "warning",
        f"{quoted(last.label)} {result} {streak.rounds:,} times{in_time(lost)}.",
        "Check that what it waits for is alive, and have it wait once, with a time limit.",
    )


def _blind_retry(streak: Streak) -> Finding:
    first, last, runs = streak.blind[0], streak.blind[-1], len(streak.blind)
    failed = f"{quoted(streak.last.label)} failed{with_error(streak.last.text)}"
    again = "again" if runs == 2 else f"{runs - 1} more times"
    return Finding(
        kind="blind_retry",
        severity="info" if runs == 2 else "warning",
        first_event=first.id,
        last_event=last.id,
        timestamp=time_of(last),
        time_lost_ms=elapsed_ms(first.end or first.time, last.end or last.time),
        summary=f"{failed}, and was run {again} with nothing changed.",
        evidence=evidence_in(streak.last.text),
        suggestion="Have the agent read the error and change something before it tries again.",
        session_id=last.session,
        subject=streak.last.label,
        rounds=runs,
    )
