"""The report of a run's changes.

Its parts are "" for the whole run, `turn:N` for one turn, and `lines:N:FILE:K` for one chunk of
a file's diff, where N is 0 for the whole run.
"""

import re
from collections.abc import Iterator
from threading import Lock
from weakref import WeakKeyDictionary

from traceviz.analysis.net_diff.compose import NetDiffs
from traceviz.analysis.net_diff.prompts import Prompts
from traceviz.render.change_chunks import Chunk, ShownFile, shown_files
from traceviz.render.templates import render_macro
from traceviz.run import Run

_PART = re.compile(r"|turn:(\d{1,9})|lines:(\d{1,9}):(\w+):(\d{1,9})")
# So many lines come with the list of files. The rest come as they near the screen.
_FIRST_LINES = 600
# A turn's menu lists this many others each way, so that an export does not grow with the square.
_TURNS_AROUND = 40
# Up to this many turns, an export also has the parts of those that changed nothing.
_FEW_TURNS = 200


class _Report:
    """A run's changes as far as it has been read. It keeps the diff that was last asked for."""

    def __init__(self, run: Run) -> None:
        self.position = run.position
        self.turn_count = run.timeline.turns.count
        self._diffs = NetDiffs(run.timeline, run.bodies)
        self._prompts = Prompts(run.timeline.rows.all[:])
        self.turns = self._diffs.changing_turns()
        self._turn: int | None = None

    def files(self, turn: int) -> dict[str, ShownFile]:
        if turn != self._turn:
            self._net = self._diffs.of(turn or None)
            self._files, self._turn = shown_files(self._net.files, _FIRST_LINES), turn
        return self._files

    def page(self, turn: int) -> str:
        files, numbers = list(self.files(turn).values()), sorted({*self.turns, turn} - {0})
        if turn:
            place = numbers.index(turn)
            numbers = numbers[max(0, place - _TURNS_AROUND) : place + _TURNS_AROUND + 1]
        menu = [(number, self._prompts.opening(number)) for number in numbers]
        menu = menu if self.turn_count > 1 else []
        arguments = self._net, files, turn, menu, self._prompts.opening(turn), self._prompts.behind
        return render_macro("changes.html", "report", *arguments)

    def lines(self, chunk: Chunk) -> str:
        return render_macro("changes.html", "lines", chunk, self._prompts.behind)


_reports: WeakKeyDictionary[Run, _Report] = WeakKeyDictionary()
_lock = Lock()


def render(run: Run, part: str) -> str | None:
    if not (named := _PART.fullmatch(part)):
        return None
    turn, key = int(named[1] or named[2] or 0), named[3]
    if turn > run.timeline.turns.count:
        return None
    with _lock:
        # A chunk is cut from the same diff as the page that asks for it, though the run has grown.
        report = _reports.get(run)
        if report is None or (key is None and report.position != run.position):
            report = _reports[run] = _Report(run)
        if key is None:
            return report.page(turn)
        file, number = report.files(turn).get(key), int(named[4])
        return report.lines(file.chunks[number]) if file and number < len(file.chunks) else ""


def render_all(run: Run) -> Iterator[tuple[str, str]]:
    report = _Report(run)
    turns = range(1, report.turn_count + 1) if report.turn_count <= _FEW_TURNS else report.turns
    for turn in (0, *turns):
        yield f"turn:{turn}" if turn else "", report.page(turn)
        for key, file in report.files(turn).items():
            for number, chunk in list(enumerate(file.chunks))[file.first_chunks :]:
                yield f"lines:{turn}:{key}:{number}", report.lines(chunk)
