"""An action that keeps failing the same way, or polling that keeps getting the same answer.

Three tries are ordinary debugging, so a loop begins at the fourth.
"""

from collections.abc import Iterator

from traceviz.analysis.rules.repeats import Streak
from traceviz.analysis.rules.rule import CRITICAL_LOST_MS, Rule, RunState
from traceviz.analysis.wording import evidence_in, in_time, quoted, with_error
from traceviz.model.diagnosis import Finding
from traceviz.model.events import spanned_ms

CRITICAL_FAILURES = 8
_CRITICAL_POLLS = 50


class Loop(Rule):
    kind = "loop"

    def findings(self, run: RunState) -> Iterator[Finding]:
        return (loop_finding(loop) for repeats in run.repeats.values() for loop in repeats.loops())


def ongoing_loop(run: RunState) -> Streak | None:
    """Return the longest loop that another round would continue, in a turn that is still open."""
    open_turns = {session.turn for session in run.timeline.sessions.busy}
    loops = (loop for repeats in run.repeats.values() for loop in repeats.ongoing_loops())
    live = (loop for loop in loops if loop.last.call.turn in open_turns)
    return max(live, key=lambda loop: loop.rounds, default=None)


def loop_finding(streak: Streak) -> Finding:
    last, change = streak.last, streak.last_change
    lost = spanned_ms(streak.first, last.call)
    how_often = f"{streak.rounds:,} times{in_time(lost)}"
    is_slow = (lost or 0) >= CRITICAL_LOST_MS
    if last.failed:
        is_critical = is_slow or streak.rounds >= CRITICAL_FAILURES
        summary = f"{quoted(last.label)} failed {how_often}{with_error(last.text)}."
        suggestion = "The error never changed, so look for its cause outside what was tried"
        if change is not None:
            what = quoted(change.call.relative(change.path) if change.path else change.label)
            summary += f" The last change before it began was {'to ' if change.path else ''}{what}."
            suggestion += f", beginning with {what}"
    else:
        is_critical = (is_slow or streak.rounds >= _CRITICAL_POLLS) and not streak.answered
        result = "gave the same result" if last.text.strip() else "gave nothing"
        summary = f"{quoted(last.label)} {result} {how_often}."
        suggestion = (
            "Check that what it waits for is alive, and have it wait once, with a time limit"
        )
    return Loop.finding(
        "critical" if is_critical else "warning",
        streak.first,
        last.call,
        time_lost_ms=lost,
        summary=summary,
        evidence=evidence_in(last.text),
        suggestion=f"{suggestion}.",
        subject=last.label,
        rounds=streak.rounds,
        last_change_event=change.call.id if change else None,
    )
