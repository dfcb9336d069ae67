"""Health, trend and degradation. A part that cannot be measured is left out, never zero."""

import re
from collections.abc import Sequence

from traceviz.analysis import settings
from traceviz.analysis.rules.context_pressure import Peak
from traceviz.analysis.scores.ledger import Counts
from traceviz.model.diagnosis import Degradation, Health, Measure, Trend, Window
from traceviz.text import duration, plural

# A value, if it could be measured, and the measurement or the reason that there is none.
Reading = tuple[float | None, str]

_ON_GOAL = "share a word with the prompt"
_TOO_LITTLE: Reading = None, "too few actions"
_NO_SIZE: Reading = None, "the trace does not report the window's size"
_NO_GOAL: Reading = None, "no action shares a word with the prompt"


def health(counts: Counts, peak: Peak | None, *, has_goal: bool) -> Health:
    actions = counts.actions
    readings: dict[str, Reading] = {}
    if actions >= settings.MIN_ACTIONS:
        successes = actions - counts.failures
        readings = {
            "recovery": (None, "nothing failed"),
            "toolEfficiency": (
                successes / actions,
                f"{successes:,} of {actions:,} actions succeeded",
            ),
            "repetitionAvoidance": _repetition_avoidance(counts),
            "goalAdherence": _NO_GOAL,
            "contextHeadroom": (1 - _pressure(peak), _fullness(peak)) if peak else _NO_SIZE,
        }
        if counts.episodes:
            mended = f"{counts.recovered:,} of {plural(counts.episodes, 'failing action')} mended"
            readings["recovery"] = counts.recovered / counts.episodes, mended
        if has_goal:
            shared = f"{counts.on_goal:,} of {actions:,} actions {_ON_GOAL} (weak evidence)"
            readings["goalAdherence"] = counts.on_goal / actions, shared
    components = _measures(settings.HEALTH_WEIGHTS, readings)
    score = _percent(_mean(components, settings.MIN_HEALTH_COMPONENTS))
    band = next(
        (name for name, least in settings.BANDS.items() if score is not None and score >= least),
        None,
    )
    return Health(score=score, band=band, measured=_measured(components), components=components)


def _repetition_avoidance(counts: Counts) -> Reading:
    """A loop dilutes its failures with reads and edits, so the failures are judged alone too."""
    share = counts.repeats / counts.actions
    text = f"{counts.repeats:,} of {counts.actions:,} actions repeated one before, and its outcome"
    if (
        counts.failures >= settings.LOOP_ROUNDS
        and counts.repeated_failures / counts.failures > share
    ):
        share = counts.repeated_failures / counts.failures
        text = f"{counts.repeated_failures:,} of {counts.failures:,} failures repeated one before"
    return 1 - share, text


def trend(windows: Sequence[Window]) -> Trend:
    readings: dict[str, Reading] = {}
    if windows:
        first, last = windows[0], windows[-1]
        readings = {
            "recovery": _recovery_change(first, last),
            "errors": _change(first, last, first.failures, last.failures, "failed", better=-1),
            "repetition": _change(first, last, first.repeats, last.repeats, "repeated", better=-1),
            "goal": _goal_change(first, last),
            "efficiency": _change(
                first, last, _useful(first), _useful(last), "succeeded and were new"
            ),
        }
        goal, text = readings["goal"]
        others = sum(value or 0 for name, (value, _) in readings.items() if name != "goal")
        if goal and goal * others <= 0:
            readings["goal"] = 0, f"{text}; too weak to count alone"
    changes = _measures(settings.TREND_WEIGHTS, readings)
    change = _mean(changes, 1)
    return Trend(
        score=None if change is None else round(50 + 50 * change),
        verdict=None if change is None else _verdict(change, windows),
        measured=_measured(changes),
        windows=list(windows),
        changes=changes,
    )


def _verdict(change: float, windows: Sequence[Window]) -> str:
    early, _, recent = (each.in_loops >= settings.STUCK_SHARE * each.actions for each in windows)
    is_degrading = change < -settings.TREND_MARGIN
    if recent and (early or not is_degrading):
        return "stuck"
    return (
        "degrading" if is_degrading else "improving" if change > settings.TREND_MARGIN else "stable"
    )


def degradation(
    counts: Counts,
    course: Trend,
    longest_failure: int,
    peak: Peak | None,
    lost: tuple[int, int] | None,
) -> Degradation:
    """`lost` is the time lost to loops and hangs, and the run's whole time."""
    readings: dict[str, Reading] = {}
    if counts.actions >= settings.MIN_ACTIONS:
        by_name = {change.name: (change.value, change.measurement) for change in course.changes}
        drift = (
            _goal_change(course.windows[0], course.windows[-1]) if course.windows else _TOO_LITTLE
        )
        again = f"{counts.repeated_failures:,} of {counts.failures:,} failures came again unchanged"
        readings = {
            "repeatedFailures": (
                _clamped((longest_failure - 1) / (settings.CRITICAL_LOOP_ROUNDS - 1)),
                f"one failure came {longest_failure:,} times" if longest_failure > 1 else "none",
            ),
            "risingErrors": _worsening(by_name["errors"], settings.FULL_ERROR_RISE),
            "fallingRecovery": _worsening(by_name["recovery"]),
            "failedCorrections": (counts.repeated_failures / (counts.failures or 1), again),
            "goalDrift": _worsening(drift),
            "contextPressure": (_pressure(peak), _fullness(peak)) if peak else _NO_SIZE,
            "timeLost": (None, "the trace records no times"),
        }
        if lost:
            text = f"{duration(lost[0])} of {duration(lost[1])} went to loops and hangs"
            readings["timeLost"] = _clamped(lost[0] / lost[1] / settings.FULL_TIME_LOST), text
    signals = _measures(settings.DEGRADATION_WEIGHTS, readings)
    return Degradation(
        score=_percent(_mean(signals, 1)), measured=_measured(signals), signals=signals
    )


def _useful(window: Window) -> int:
    return window.actions - window.failures - (window.repeats - window.repeated_failures)


def _change(
    first: Window, last: Window, before: int, after: int, what: str, better: int = 1
) -> Reading:
    text = f"{before:,} of the first {first.actions:,} actions {what}"
    text += f", and {after:,} of the last {last.actions:,}"
    if abs(after - before) < settings.MIN_DIFFERENCE:
        return 0, text
    return better * (after / last.actions - before / first.actions), text


def _goal_change(first: Window, last: Window) -> Reading:
    if first.on_goal is None or last.on_goal is None:
        return _NO_GOAL
    return _change(first, last, first.on_goal, last.on_goal, _ON_GOAL)


def _recovery_change(first: Window, last: Window) -> Reading:
    if min(first.episodes, last.episodes) < settings.MIN_WINDOW_EPISODES:
        return None, "too few failures, early or late, to compare"
    text = f"{first.recovered:,} of {first.episodes:,} early failing actions were mended"
    text += f", and {last.recovered:,} of {last.episodes:,} late"
    change = last.recovered / last.episodes - first.recovered / first.episodes
    # The last failure of a run that is under way has not had its chance yet.
    is_one_failure = abs(change) * min(first.episodes, last.episodes) < settings.MIN_DIFFERENCE
    return 0 if is_one_failure else change, text


def _worsening(change: Reading, full: float = 1) -> Reading:
    value, text = change
    return None if value is None else _clamped(-value / full), text


def _pressure(peak: Peak) -> float:
    return _clamped(
        (peak.share - settings.CONTEXT_LOW) / (settings.CONTEXT_HIGH - settings.CONTEXT_LOW)
    )


def _fullness(peak: Peak) -> str:
    share = "<1%" if peak.share < 0.01 else f"{peak.share:.0%}"
    return f"at most {peak.used:,} of {peak.size:,} tokens ({share})"


def _measures(weights: dict[str, int], readings: dict[str, Reading]) -> list[Measure]:
    measures = []
    for name, weight in weights.items():
        value, text = readings.get(name, _TOO_LITTLE)
        label = re.sub("[A-Z]", r" \g<0>", name).capitalize()
        rounded = None if value is None else round(value, 3) + 0.0
        measures.append(
            Measure(name=name, label=label, weight=weight, value=rounded, measurement=text)
        )
    return measures


def _mean(measures: Sequence[Measure], least: int) -> float | None:
    known = [(each.value, each.weight) for each in measures if each.value is not None]
    if len(known) < least:
        return None
    return sum(value * weight for value, weight in known) / sum(weight for _, weight in known)


def _measured(measures: Sequence[Measure]) -> str:
    return f"{sum(each.value is not None for each in measures)} of {len(measures)} measured"


def _percent(share: float | None) -> int | None:
    return None if share is None else round(100 * share)


def _clamped(value: float) -> float:
    return max(0.0, min(1.0, value))
