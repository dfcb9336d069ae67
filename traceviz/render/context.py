"""The report of a run's context: its size by request, and what filled it.

The part named "" covers the whole run, and a numbered one a stretch between compactions.
"""

from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise

from traceviz.analysis.context_contents import Estimator
from traceviz.analysis.context_sizes import Stretch, stretches_of
from traceviz.render.context_chart import context_chart
from traceviz.render.templates import render_macro
from traceviz.run import Run

# Only the fullest stretches get a part, and only so many compactions are listed.
MAX_STRETCHES = 20


def render(run: Run, part: str) -> str | None:
    report = _Report(run)
    return report.render(part) if part in report.parts else None


def render_all(run: Run) -> Iterator[tuple[str, str]]:
    report = _Report(run)
    for part in report.parts:
        yield part, report.render(part)


class _Report:
    def __init__(self, run: Run) -> None:
        self._stretches = stretches = stretches_of(run.timeline)
        self._estimator = Estimator(run.bodies) if stretches else None
        compacted = [stretch for stretch in stretches if stretch.compaction]
        self._numbers = {stretch: number for number, stretch in enumerate(compacted, 1)}
        self._before = {after: before for before, after in pairwise(stretches)}
        fullest = nlargest(MAX_STRETCHES, stretches, lambda stretch: stretch.peak)
        self.parts = {"": stretches}
        if len(stretches) > 1:
            self.parts |= {str(n): [it] for n, it in enumerate(stretches, 1) if it in fullest}

    def render(self, part: str) -> str:
        shown = self.parts[part]
        compacted = [stretch for stretch in shown if stretch.compaction]
        report = {
            "part": part,
            "menu": [(name, self._title(own[0])) for name, own in self.parts.items() if name],
            "chart": context_chart(shown),
            "numbers": self._numbers,
            "compaction_count": len(compacted),
            "compactions": [(it, self._size_before(it)) for it in compacted[:MAX_STRETCHES]],
            "first_size": next((it.readings[0].used for it in shown if it.readings), None),
            "growth": sum(stretch.growth for stretch in shown),
            "contents": self._estimator and self._estimator.contents(shown),
        }
        return render_macro("context.html", "context_report", report)

    def _title(self, stretch: Stretch) -> str:
        if stretch.compaction:
            return f"After compaction {self._numbers[stretch]}"
        if self._stretches[0].session == self._stretches[-1].session:
            return "Before compaction 1"
        return f"Start of session {stretch.session}"

    def _size_before(self, stretch: Stretch) -> int | None:
        before = self._before.get(stretch)
        if before and before.session == stretch.session and before.readings:
            return before.readings[-1].used
        return None
