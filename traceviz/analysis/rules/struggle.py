"""One check failing again and again through different guesses.

Test-first work also fails often, but it passes in between, or fails less each time. The same
error every time is a `loop`.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import itemgetter

from traceviz.analysis.actions import Action, agent_key
from traceviz.analysis.rules.rule import Rule, RunState, Scope, severity_for
from traceviz.analysis.wording import evidence_in, in_time, quoted, with_error
from traceviz.model.diagnosis import Finding
from traceviz.model.events import Event, ToolCall
from traceviz.shell.outputs import failure_count
from traceviz.text import mend_all
from traceviz.timeline.bodies import joined

# Failures that each came after a change and were no better than the one before, plus the first.
_WARNING_FAILURES = 4
_POSSIBLE_FAILURES = 3


@dataclass(slots=True, eq=False)
class Attempts:
    """The runs of one sort of check since it last passed."""

    first: ToolCall
    last: Action
    fewest_errors: int | None = None
    runs: int = 1
    guesses: int = 1
    was_changed: bool = False
    lost_ms: int = 0
    files: dict[str, None] = field(default_factory=dict)
    # The time lost and the files changed, as they were at the last failure.
    reported: tuple[int, tuple[str, ...]] = (0, ())


class Struggle(Rule):
    kind = "struggle"
    scope = Scope.AGENT

    def __init__(self) -> None:
        self._failing: dict[str, Attempts] = {}
        self._notable: dict[Attempts, None] = {}
        self._last: Event | None = None

    def add_message(self, event: Event, text: str) -> None:
        if event.name == "user" and event.origin is None:
            self._last = event  # The time until the user spoke was not the agent's.

    def add_action(self, action: Action) -> None:
        call, last, self._last = action.call, self._last, action.call
        if not (self._failing or action.failed):
            return
        since, until = last and (last.end or last.time), call.end or call.time
        took_ms = round((until - since).total_seconds() * 1000) if since and until else 0
        for attempts in self._failing.values():
            attempts.lost_ms += max(0, took_ms - call.waited_ms)
            if action.is_edit:
                attempts.was_changed = True
                attempts.files |= dict.fromkeys(map(call.relative, call.paths))
        if action.check and not action.failed:
            self._failing.pop(action.check, None)
        elif action.check:
            self._add_failure(action.check, action)

    def _add_failure(self, check: str, action: Action) -> None:
        if (attempts := self._failing.get(check)) is None:
            self._failing[check] = Attempts(action.call, action)
            return
        count = failure_count(action.text)
        if attempts.runs == 1:  # Most failures have no second, so the first is counted only now.
            attempts.fewest_errors = failure_count(attempts.last.text)
        is_better = count and attempts.fewest_errors and count < attempts.fewest_errors
        attempts.fewest_errors = min(filter(None, (count, attempts.fewest_errors)), default=None)
        attempts.guesses += attempts.was_changed and not is_better
        attempts.last, attempts.runs, attempts.was_changed = action, attempts.runs + 1, False
        if attempts.guesses >= _POSSIBLE_FAILURES:
            self._notable[attempts] = None
            attempts.reported = attempts.lost_ms, tuple(attempts.files)

    def findings(self, run: RunState) -> Iterator[Finding]:
        if not self._notable:
            return
        repeats = run.repeats[agent_key(next(iter(self._notable)).first)]
        loops = joined((it.first.row, it.last.call.row + 1) for it in repeats.loops())
        for attempts in self._notable:
            first, last = attempts.first, attempts.last
            begun = bisect_right(loops, last.call.row, key=itemgetter(0))
            if begun and loops[begun - 1][1] > first.row:
                continue
            lost, files = attempts.reported
            is_sure = attempts.guesses >= _WARNING_FAILURES
            yield self.finding(
                severity_for(lost) if is_sure else "info",
                first,
                last.call,
                time_lost_ms=lost if first.time else None,
                summary=(
                    f"The agent {'' if is_sure else 'possibly '}struggled: its {last.check}s "
                    f"failed {attempts.runs} times{in_time(lost if first.time else None)} through "
                    f"different changes, lastly {quoted(last.label)}{with_error(last.text)}."
                ),
                evidence=evidence_in(last.text),
                suggestion="Have the agent find the cause, and state it, before it edits again.",
                subject=last.label,
                rounds=attempts.runs,
                files=mend_all(files),
            )
