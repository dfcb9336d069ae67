"""Renders what the overview, Usage and Lessons share, such as the filters' suggestions."""

from collections import Counter
from collections.abc import Iterable, Mapping

from traceviz.history.entries import RunEntry
from traceviz.history.lessons.weeks import day_of
from traceviz.model.times import epoch_ms_in
from traceviz.render.templates import render_macro

_MOST_SUGGESTED, _MOST_NAMED = 200, 50
_PERIODS = ("today", "yesterday", "7d", "30d", "90d")


def render_blank(heading: str, hint: str = "", places: Iterable[str] = ()) -> str:
    """Render what stands in place of an answer that has nothing in it."""
    return render_macro("history_controls.html", "blank", heading, hint, places)


def render_left_out(unreadable: Mapping[str, str]) -> str:
    """Render a note on the files that an answer leaves out, from their causes by path."""
    if not unreadable:
        return ""
    return render_macro("history_controls.html", "left_out", list(unreadable.items()), _MOST_NAMED)


def local_day(timestamp: str | None) -> str:
    """Return a time's date in the user's time zone, or nothing if it has none."""
    time_ms = epoch_ms_in(timestamp)
    return "" if time_ms is None else str(day_of(time_ms))


def render_suggestions(runs: list[RunEntry]) -> str:
    """Render a list for each filter of the values that these runs have, the commonest first."""
    by_filter = {
        "since": _PERIODS,
        "until": _PERIODS,
        "project": _commonest(run.stats.project for run in runs),
        "branch": _commonest(run.stats.branch for run in runs),
        "agent": _commonest(run.stats.agent for run in runs),
        "model": _commonest(model for run in runs for model in run.models),
        "file": _commonest(_in_workspace(path, run) for run in runs for path in run.files),
        "finding": _commonest(kind for run in runs for kind in run.finding_kinds),
    }
    return render_macro("history_controls.html", "suggestions", by_filter)


def _commonest(values: Iterable[str | None]) -> list[str]:
    return [value for value, _ in Counter(filter(None, values)).most_common(_MOST_SUGGESTED)]


def _in_workspace(path: str, run: RunEntry) -> str:
    return path.removeprefix(f"{run.stats.workspace}/")
