"""A failed action that was run again with nothing changed, too few times to be a loop."""

from collections.abc import Iterator

from traceviz.analysis.rules.rule import Rule, RunState
from traceviz.analysis.wording import evidence_in, quoted, with_error
from traceviz.model.diagnosis import Finding
from traceviz.model.times import elapsed_ms

_WARNING_RUNS = 3
_SUGGESTION = "Have the agent read the error and change something before it tries again."


class BlindRetry(Rule):
    kind = "blind_retry"

    def findings(self, run: RunState) -> Iterator[Finding]:
        streaks = (streak for repeats in run.repeats.values() for streak in repeats.notable)
        for streak in (each for each in streaks if each.blind and not each.is_loop):
            first, last, runs = streak.blind[0], streak.blind[-1], len(streak.blind)
            failed = f"{quoted(streak.last.label)} failed{with_error(streak.last.text)}"
            again = "again" if runs == 2 else f"{runs - 1} more times"
            yield self.finding(
                "warning" if runs >= _WARNING_RUNS else "info",
                first,
                last,
                time_lost_ms=elapsed_ms(first.end or first.time, last.end or last.time),
                summary=f"{failed}, and was run {again} with nothing changed.",
                evidence=evidence_in(streak.last.text),
                suggestion=_SUGGESTION,
                subject=streak.last.label,
                rounds=runs,
            )
