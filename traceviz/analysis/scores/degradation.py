"""The degradation score: how strong the signs of a failing run are. 0 is best."""

from traceviz.analysis.rules.loop import CRITICAL_FAILURES
from traceviz.analysis.rules.rule import RunState
from traceviz.analysis.scores import measures
from traceviz.analysis.scores.ledger import Counts
from traceviz.analysis.scores.trend import goal_change
from traceviz.model.diagnosis import Degradation, Trend
from traceviz.text import duration

_WEIGHTS = {
    "repeatedFailures": 30,
    "risingErrors": 20,
    "fallingRecovery": 20,
    "failedCorrections": 15,
    "goalDrift": 10,
    "contextPressure": 5,
    "timeLost": 25,
}
# The rise in the share of failures, and the share of time lost, at which a signal is full.
_FULL_ERROR_RISE = 0.3
_FULL_TIME_LOST = 0.5


def degradation(run: RunState, counts: Counts, trend: Trend, lost_ms: int | None) -> Degradation:
    parts = {}
    if counts.actions >= measures.MIN_ACTIONS:
        changes = {change.name: (change.value, change.measurement) for change in trend.changes}
        windows = trend.windows
        drift = goal_change(windows[0], windows[-1]) if windows else measures.TOO_FEW_ACTIONS
        longest = max((repeats.longest_failure for repeats in run.repeats.values()), default=0)
        came = f"one failure came {longest:,} times" if longest > 1 else "none"
        again = f"{counts.repeated_failures:,} of {counts.failures:,} failures came again unchanged"
        parts = {
            "repeatedFailures": (measures.clamp((longest - 1) / (CRITICAL_FAILURES - 1)), came),
            "risingErrors": _worsening(changes["errors"], _FULL_ERROR_RISE),
            "fallingRecovery": _worsening(changes["recovery"]),
            "failedCorrections": (counts.repeated_failures / (counts.failures or 1), again),
            "goalDrift": _worsening(drift),
            "contextPressure": measures.context_pressure(run.context.highest),
            "timeLost": (None, "the trace records no times"),
        }
        if run.duration_ms and lost_ms is not None:
            whole_ms = max(run.duration_ms, lost_ms)
            text = f"{duration(lost_ms)} of {duration(whole_ms)} went to what the findings name"
            parts["timeLost"] = measures.clamp(lost_ms / whole_ms / _FULL_TIME_LOST), text
    signals, mean, measured = measures.weigh(_WEIGHTS, parts)
    score = None if mean is None else round(100 * mean)
    return Degradation(score=score, measured=measured, signals=signals)


def _worsening(change: measures.Measurement, full: float = 1) -> measures.Measurement:
    value, text = change
    return None if value is None else measures.clamp(-value / full), text
