"""The trend score: how the last third of a run compares with the first. 50 is no change."""

from traceviz.analysis.scores.measures import NO_GOAL, ON_GOAL, Measurement, weigh
from traceviz.model.diagnosis import Trend, Window

_WEIGHTS = {"recovery": 25, "errors": 20, "repetition": 20, "goal": 20, "efficiency": 15}
_STABLE_MARGIN = 0.05
# Two windows differ only if they do by this many actions, so that one failure decides nothing.
_MIN_DIFFERENCE = 2
_MIN_WINDOW_EPISODES = 2
# The share of a window that lies in loops, from which it is stuck.
_STUCK_SHARE = 0.5


def trend(windows: list[Window]) -> Trend:
    parts: dict[str, Measurement] = {}
    if windows:
        first, last = windows[0], windows[-1]
        useful = _useful(first), _useful(last)
        parts = {
            "recovery": _recovery_change(first, last),
            "errors": _change(first, last, first.failures, last.failures, "failed", better=-1),
            "repetition": _change(first, last, first.repeats, last.repeats, "repeated", better=-1),
            "goal": goal_change(first, last),
            "efficiency": _change(first, last, *useful, "succeeded and were new"),
        }
        goal, text = parts["goal"]
        others = sum(value or 0 for name, (value, _) in parts.items() if name != "goal")
        if goal and goal * others <= 0:
            parts["goal"] = 0, f"{text}; too weak to count alone"
    changes, change, measured = weigh(_WEIGHTS, parts)
    score = None if change is None else round(50 + 50 * change)
    verdict = None if change is None else _verdict(change, windows)
    return Trend(score=score, verdict=verdict, measured=measured, windows=windows, changes=changes)


def _verdict(change: float, windows: list[Window]) -> str:
    early, _, recent = (each.in_loops >= _STUCK_SHARE * each.actions for each in windows)
    is_degrading = change < -_STABLE_MARGIN
    if recent and (early or not is_degrading):
        return "stuck"
    return "degrading" if is_degrading else "improving" if change > _STABLE_MARGIN else "stable"


def _useful(window: Window) -> int:
    return window.actions - window.failures - (window.repeats - window.repeated_failures)


def _change(
    first: Window, last: Window, before: int, after: int, what: str, better: int = 1
) -> Measurement:
    text = f"{before:,} of the first {first.actions:,} actions {what}"
    text += f", and {after:,} of the last {last.actions:,}"
    if abs(after - before) < _MIN_DIFFERENCE:
        return 0, text
    return better * (after / last.actions - before / first.actions), text


def goal_change(first: Window, last: Window) -> Measurement:
    if first.on_goal is None or last.on_goal is None:
        return NO_GOAL
    return _change(first, last, first.on_goal, last.on_goal, ON_GOAL)


def _recovery_change(first: Window, last: Window) -> Measurement:
    if min(first.episodes, last.episodes) < _MIN_WINDOW_EPISODES:
        return None, "too few failures, early or late, to compare"
    text = f"{first.recovered:,} of {first.episodes:,} early failing actions were mended"
    text += f", and {last.recovered:,} of {last.episodes:,} late"
    change = last.recovered / last.episodes - first.recovered / first.episodes
    # The last failure of a run that is under way has not had its chance yet.
    is_one_failure = abs(change) * min(first.episodes, last.episodes) < _MIN_DIFFERENCE
    return 0 if is_one_failure else change, text
