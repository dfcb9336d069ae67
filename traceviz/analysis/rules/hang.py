"""Calls that never returned, or that took most of the run and then failed."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from traceviz.analysis import settings
from traceviz.analysis.actions import Action
from traceviz.analysis.wording import evidence_in, quoted, with_error
from traceviz.model.diagnosis import Finding, Severity, time_of
from traceviz.model.events import Event, ToolCall
from traceviz.model.times import elapsed_ms
from traceviz.text import duration

_TIMED_OUT = re.compile(r"timed? ?out|deadline exceeded", re.IGNORECASE)
_SUGGESTION = "See whether it waits for input, a lock or a service, and give it a time limit."


def is_slow_failure(action: Action) -> bool:
    return action.failed and (action.call.duration_ms or 0) >= settings.HANG_MS


def slow_failures(actions: Iterable[Action], run_ms: int | None) -> Iterator[Finding]:
    for action in actions:
        took = action.call.duration_ms or 0
        timed_out = _TIMED_OUT.search(action.text[-1000:])
        share = took / run_ms if run_ms else 0
        if share >= (settings.TIMED_OUT_HANG_SHARE if timed_out else settings.HANG_SHARE):
            summary = (
                f"{quoted(action.label)} took {duration(took)}, {min(share, 1):.0%} of the run, "
                f"and then failed{with_error(action.text)}."
            )
            yield _hang(action, _severity(took), took, summary)


def never_returned(
    action: Action, following: Event | None, last_at: datetime | None, now: datetime | None
) -> Finding | None:
    """For a call with no result, and the event after it. `now` is None once the trace is stale."""
    call, label = action.call, quoted(action.label)
    if call.refused or _waits_on_a_subagent(call):
        return None
    if call.status == "running" and now is not None:
        waited = elapsed_ms(call.time, max(now, last_at or now))
        if waited is None or waited < settings.STILL_RUNNING_MS:
            return None
        return _hang(
            action, "warning", waited, f"{label} has not returned after {duration(waited)}."
        )
    turn = call.turn
    ending = turn.status if turn and call.status == "unfinished" else None
    waited = elapsed_ms(call.time, turn.end if turn and ending else last_at)
    if ending == "completed":  # It may have been left running on purpose, as a server is.
        waited = elapsed_ms(call.time, following.time if following else None)
        if waited is None or waited < settings.HANG_MS:
            return None
        summary = f"{label} never returned: the agent went on after {duration(waited)}."
        return _hang(action, _severity(waited), waited, summary)
    moved_on = turn is not None and turn.superseded and (waited or 0) < settings.HANG_MS
    if ending == "cancelled" or moved_on:
        return None
    what = "its turn was cut off" if ending else "the trace ends"
    when = f"{duration(waited)} later" if waited else "there"
    severity = (
        _severity(waited or 0) if ending or (waited or 0) >= settings.NOTABLE_WAIT_MS else "info"
    )
    return _hang(action, severity, waited, f"{label} never returned: {what} {when}.")


def _waits_on_a_subagent(call: ToolCall) -> bool:
    """Then the subagent's own call is the one to name."""
    return any(child.status in ("running", "unfinished") for child in call.children or ())


def _severity(waited_ms: int) -> Severity:
    return "critical" if waited_ms >= settings.CRITICAL_LOST_MS else "warning"


def _hang(action: Action, severity: Severity, lost_ms: int | None, summary: str) -> Finding:
    return Finding(
        kind="hang",
        severity=severity,
        first_event=action.call.id,
        last_event=action.call.id,
        timestamp=time_of(action.call),
        time_lost_ms=lost_ms,
        summary=summary,
        evidence=evidence_in(action.text),
        suggestion=_SUGGESTION,
        session_id=action.call.session,
        subject=action.label,
    )
