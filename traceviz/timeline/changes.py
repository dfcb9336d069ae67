"""The changes that a run's calls made to files, as records without their text."""

from collections.abc import Iterable, Sequence

from traceviz.agents.tool_inputs import command_of, diffs_of, folder_of, path_of
from traceviz.model.changes import Diff, FileChange, Hunk
from traceviz.model.events import ToolCall
from traceviz.model.updates import Call


class Changes:
    """A call's changes are recorded when it completes, from the last diffs that it gave."""

    def __init__(self) -> None:
        self._by_call: dict[ToolCall, list[FileChange]] = {}
        # For each call that is not over yet: what it is to change.
        self._asked: dict[ToolCall, Sequence[Diff]] = {}

    def made(self) -> list[FileChange]:
        """Return the changes of the calls that succeeded, in the order that those ended."""
        done = (own for call, own in self._by_call.items() if has_succeeded(call))
        return [change for own in done for change in own]

    def note(self, call: ToolCall, update: Call) -> None:
        """Take in news of a call, once the call itself has."""
        if update.diffs:
            self._asked[call] = update.diffs
        elif call.tool_kind == "execute" and not call.has_diffs:
            self._note_command(call, update)
        elif call.tool_kind in ("edit", None) and not call.has_diffs and path_of(update.input):
            self._asked[call] = diffs_of(update.input)
        elif call.changes_files and call not in self._by_call:
            self._asked.setdefault(call, ())
        if call.status not in ("running", "unfinished") and call in self._asked:
            diffs = self._asked.pop(call)
            if (call.changes_files or call.shell_writes) and call.status == "completed":
                self._by_call[call] = call.changes = _changes_of(call, diffs)

    def trim(self) -> None:
        self._by_call = {}

    def _note_command(self, call: ToolCall, update: Call) -> None:
        if command := command_of(update.input):
            from traceviz.shell.file_changes import files_changed_by  # Stats need none of it.

            given = folder_of(update.input)
            folder = given if isinstance(given, str) else call.turn and call.turn.workspace
            if touched := files_changed_by(command, folder):
                call.shell_writes, call.paths = True, tuple(dict(touched))
                self._asked[call] = [Diff(path, old_path=old) for path, old in touched if old]


def final_paths(changes: Iterable[FileChange]) -> set[str]:
    """Return the changed files, each once, by the name that it had in the end."""
    paths: set[str] = set()
    for change in changes:
        paths.discard(change.old_path or "")
        paths.add(change.path)
    return paths


def has_succeeded(call: ToolCall) -> bool:
    return call.status == "completed" and not (call.refused or call.exit_code)


def _changes_of(call: ToolCall, diffs: Sequence[Diff]) -> list[FileChange]:
    from traceviz.timeline.diffs import hunks_of  # Stats need neither.
    from traceviz.timeline.redacted_edits import changes_redacted_value

    hunks: dict[str, list[Hunk]] = {path: [] for path in call.paths}
    for diff in diffs:
        hunks.setdefault(diff.path, []).extend(hunks_of(diff))
    moved = {diff.path: diff.old_path for diff in diffs if diff.old_path}
    hiding = {diff.path for diff in diffs if changes_redacted_value(diff)}
    return [
        FileChange(path, tuple(own), call.row, moved.get(path), path in hiding)
        for path, own in hunks.items()
    ]
