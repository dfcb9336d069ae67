"""Builds the net diff of a run, or of one turn, from its calls."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import takewhile

from traceviz.analysis.net_diff.commands import MAY_MATTER
from traceviz.analysis.net_diff.edited_file import EditedFile
from traceviz.analysis.net_diff.project import Project, is_inside
from traceviz.analysis.net_diff.records import Doubt, NetDiff, NetFile, Reason
from traceviz.analysis.net_diff.workspace import Workspace
from traceviz.model.events import PREVIEW_CHARS, Event, ToolCall
from traceviz.model.updates import OUTSIDE_EDIT
from traceviz.text import mend
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.changes import has_succeeded
from traceviz.timeline.timeline import Timeline

_EARLIEST = datetime.min.replace(tzinfo=UTC)


class NetDiffs:
    """The calls of a run that bear on its files, as far as it has been read."""

    def __init__(self, timeline: Timeline, bodies: Bodies) -> None:
        self._bodies = bodies
        self._calls = _in_time_order([it for it in timeline.rows.all[:] if _bears_on_files(it)])
        self._by_turn: dict[int, list[Event]] = {}
        for call in self._calls:
            if call.turn:
                self._by_turn.setdefault(call.turn.number, []).append(call)
        workspaces = (call.turn.workspace for call in self._calls if call.turn)
        folder = timeline.info.project or next(filter(None, workspaces), None)
        edits = (it for it in self._calls if isinstance(it, ToolCall) and it.changes_files)
        self._project = Project(folder, (path for call in edits for path in call.paths))

    def changing_turns(self) -> list[int]:
        """Return the numbers of the turns in which a call changed a file."""
        return sorted(number for number, own in self._by_turn.items() if any(map(_changes, own)))

    def of(self, turn: int | None = None) -> NetDiff:
        calls = self._calls if turn is None else self._by_turn.get(turn, [])
        workspace = Workspace(self._project)
        with_bodies = self._bodies.batches(call for call in calls if not _reads(call))
        bodies = (body for batch in with_bodies for body in self._bodies.of_each(batch))
        for call in calls:
            if not isinstance(call, ToolCall):
                workspace.hear_of_change(call, next(bodies))
            elif _reads(call):
                workspace.read(call, self._bodies)
            elif call.changes_files:
                workspace.edit(call, next(bodies))
            else:
                workspace.run(call, next(bodies))
        files = [net for file in workspace.files for net in _net_file(file)]
        files.sort(key=lambda file: (file.is_outside, file.path))
        last_edits = {file.events[-1] for file in files if file.complete}
        before_sweep = takewhile(lambda call: call is not workspace.sweep, calls)
        return NetDiff(files, None if last_edits.isdisjoint(before_sweep) else workspace.sweep)


def _changes(call: Event) -> bool:
    is_edit = isinstance(call, ToolCall) and call.changes_files
    return is_edit or (isinstance(call, ToolCall) and call.shell_writes and has_succeeded(call))


def _reads(call: Event) -> bool:
    return isinstance(call, ToolCall) and call.tool_kind == "read" and not call.changes_files


def _bears_on_files(event: Event) -> bool:
    if not isinstance(event, ToolCall):
        return event.kind == "runtime" and event.name == OUTSIDE_EDIT
    if event.changes_files or event.tool_kind == "read":
        return has_succeeded(event)
    if event.tool_kind != "execute" or event.refused or event.status == "cancelled":
        return False
    if event.children and any(isinstance(it, ToolCall) and it.step for it in event.children):
        return False  # A script, whose commands have rows of their own.
    line = event.subject
    return event.shell_writes or len(line) >= PREVIEW_CHARS or bool(MAY_MATTER.search(line))


def _in_time_order(events: list[Event]) -> list[Event]:
    """Merge the agents' calls by their ends. Those of one agent keep their order."""
    calls = sorted(events, key=lambda event: event.stop)
    latest: dict[int | None, datetime] = {}
    ends = {}
    for call in calls:
        earlier = latest.get(call.parent_row, _EARLIEST)
        ends[call] = latest[call.parent_row] = max(earlier, call.end or call.time or earlier)
    return calls if _EARLIEST in ends.values() else sorted(calls, key=ends.__getitem__)


def _net_file(file: EditedFile) -> Iterator[NetFile]:
    """Yield what became of a file, unless it is known to have come to nothing."""
    hunks, doubts = file.hunks(), file.suspicions | file.doubts
    is_moved = file.existed and file.exists and file.path != file.first_path
    is_unchanged = file.existed and file.exists and not (hunks or doubts or is_moved)
    if is_unchanged or not (file.existed or file.exists):
        return
    path = file.path if file.exists else file.first_path
    text = "".join([path, *(line for hunk in hunks for line in hunk.lines)])
    if mend(text) != text:
        doubts[Reason.NOT_TEXT] = file.events[-1]
    if not is_inside(path) or (is_moved and not is_inside(file.first_path)):
        doubts[Reason.OUTSIDE] = file.events[0]
    net = NetFile(
        mend(path),
        mend(file.first_path) if is_moved else None,
        "moved" if is_moved else "modified",
        hunks,
        sum(hunk.count("+") for hunk in hunks),
        sum(hunk.count("-") for hunk in hunks),
        file.events,
        [Doubt(*each) for each in doubts.items()],
    )
    if file.existed != file.exists:
        net.status = "added" if file.exists else "deleted"
    yield net
