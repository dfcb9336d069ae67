"""A call that never returned, or that took most of the run and then failed."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from traceviz.analysis.actions import OPEN, Action
from traceviz.analysis.rules.rule import Rule, RunState, severity_for
from traceviz.analysis.wording import evidence_in, quoted, with_error
from traceviz.model.diagnosis import Finding, Severity
from traceviz.model.events import Event, ToolCall
from traceviz.model.times import elapsed_ms
from traceviz.text import duration

# How long a call of a live run may go without a result.
STILL_RUNNING_MS = 10 * 60_000
_HANG_MS = 2 * 60_000
# A trace that ends sooner than this after a call was only cut short.
_NOTABLE_WAIT_MS = 5_000
# The share of the run that a failed call must have taken.
_FAILED_SHARE = 0.5
_TIMED_OUT_SHARE = 0.25

_TIMED_OUT = re.compile(r"timed? ?out|deadline exceeded", re.IGNORECASE)


class Hang(Rule):
    kind = "hang"

    def __init__(self) -> None:
        self._slow_failures: list[Action] = []

    def add_action(self, action: Action) -> None:
        if action.failed and (action.call.duration_ms or 0) >= _HANG_MS:
            self._slow_failures.append(action)

    def findings(self, run: RunState) -> Iterator[Finding]:
        yield from filter(None, (_unreturned(*each, run) for each in run.open_calls))
        for action in self._slow_failures:
            took = action.call.duration_ms or 0
            timed_out = _TIMED_OUT.search(action.text[-1000:])
            share = took / run.duration_ms if run.duration_ms else 0
            if share >= (_TIMED_OUT_SHARE if timed_out else _FAILED_SHARE):
                what = f"took {duration(took)}, {min(share, 1):.0%} of the run, and then failed"
                yield _hang(action, took, what + with_error(action.text))


def _unreturned(action: Action, following: Event | None, run: RunState) -> Finding | None:
    call, now, last_at = action.call, run.now, run.timeline.last_at
    if _is_excused(call):
        return None
    since, has_subagent = _last_progress(call), bool(call.children)
    if call.status == "running" and now is not None:
        waited = elapsed_ms(since, max(now, last_at or now))
        if waited is None or waited < STILL_RUNNING_MS:
            return None
        return _hang(action, waited, f"has not returned after {duration(waited)}", "warning")
    turn = call.turn
    ending = turn.status if turn and call.status == "unfinished" else None
    waited = elapsed_ms(since, turn.end if turn and ending else last_at)
    if has_subagent and (waited or 0) < _HANG_MS:
        return None
    if ending == "completed":  # It may have been left running on purpose, as a server is.
        waited = elapsed_ms(call.time, following.time if following else None)
        if waited is None or waited < _HANG_MS:
            return None
        return _hang(action, waited, f"never returned: the agent went on after {duration(waited)}")
    moved_on = turn is not None and turn.superseded and (waited or 0) < _HANG_MS
    if ending == "cancelled" or moved_on:
        return None
    what = "its turn was cut off" if ending else "the trace ends"
    when = f"{duration(waited)} later" if waited else "there"
    is_notable = ending or (waited or 0) >= _NOTABLE_WAIT_MS
    return _hang(action, waited, f"never returned: {what} {when}", None if is_notable else "info")


def _is_excused(call: ToolCall) -> bool:
    """Return whether something other than a hang explains that the call has no result."""
    if call.refused or call.waits_for or call.result_lost:
        return True
    # An edit takes no time, and a transcript does not record that it awaits permission.
    if call.changes_files and call.turn and call.turn.open_ended:
        return True
    # If it waits on a subagent, the subagent's own call is the one to name.
    return any(child.status in OPEN for child in call.children or ())


def _last_progress(call: ToolCall) -> datetime | None:
    """Return when the call began to run, or when its subagent last did something."""
    began = call.time and call.time + timedelta(milliseconds=call.waited_ms)
    last = call.children[-1] if call.children else call
    return max(filter(None, (began, last.end, last.time)), default=None)


def _hang(action: Action, lost: int | None, what: str, severity: Severity | None = None) -> Finding:
    """Make the finding. Unless a severity is given, the time lost decides it."""
    return Hang.finding(
        severity or severity_for(lost),
        action.call,
        action.call,
        time_lost_ms=lost,
        summary=f"{quoted(action.label)} {what}.",
        evidence=evidence_in(action.text),
        suggestion="See whether it waits for input, a lock or a service, and give it a time limit.",
        subject=action.label,
    )
