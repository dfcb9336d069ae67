"""Renders the Lessons page's answer."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from traceviz.history.lessons.records import Example, Lesson, LessonReport, Week
from traceviz.render.bar_chart import BarChart, bar_chart
from traceviz.render.history_controls import local_day, render_blank
from traceviz.render.templates import render_macro
from traceviz.text import duration, plural

# Each has room for its count below it.
_WEEKS_SHOWN = 12


class _Item(NamedTuple):
    lesson: Lesson
    markdown: str
    lost: str
    examples: list[tuple[Example, str]]
    weeks: list[Week]
    chart: BarChart


def render_lessons(report: LessonReport, as_markdown: Callable[[str], str]) -> str:
    """Render the lessons. `as_markdown` makes a line of advice safe to paste."""
    if not report.runs:
        return render_blank("No run passes the filters")
    if not report.lessons:
        hint = f"A lesson takes the same mistake in two runs. {plural(report.runs, 'run')} read."
        return render_blank("No mistake recurs", hint)
    items = [_item(lesson, f"- {as_markdown(lesson.advice)}\n") for lesson in report.lessons]
    markdown = "".join(dict.fromkeys(item.markdown for item in items))
    return render_macro("lessons.html", "lessons", report, items, markdown)


def _item(lesson: Lesson, markdown: str) -> _Item:
    time, tokens = lesson.time_lost_ms, lesson.tokens_lost
    amounts = duration(time) if time else "", plural(tokens, "token") if tokens else ""
    examples = [(it, local_day(it.timestamp)) for it in lesson.examples]
    weeks = lesson.weekly[-_WEEKS_SHOWN:]
    chart = bar_chart({date.fromisoformat(it.week): it.count for it in weeks}, days_per_bar=7)
    return _Item(lesson, markdown, " and ".join(filter(None, amounts)), examples, weeks, chart)
