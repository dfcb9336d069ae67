"""The files of a run, as its calls change them one after another."""

import posixpath
import re
from fnmatch import fnmatchcase

from traceviz.agents.tool_inputs import command_of, diffs_of, folder_of, manner_of, path_of
from traceviz.analysis.net_diff.commands import Effect, effects_of
from traceviz.analysis.net_diff.edited_file import EditedFile
from traceviz.analysis.net_diff.project import Project, is_inside
from traceviz.analysis.net_diff.reads import lines_read
from traceviz.analysis.net_diff.records import Reason
from traceviz.model.changes import Diff
from traceviz.model.events import Event, ToolCall
from traceviz.shell.file_changes import is_scratch
from traceviz.timeline.bodies import Bodies, Body
from traceviz.timeline.changes import has_succeeded
from traceviz.timeline.redacted_edits import changes_redacted_value

# How the result of writing a whole file says that there was one before, or leaves that open.
_MAY_HAVE_REPLACED = re.compile(
    r'The file .* has been updated|Successfully (?:over)?wrote|(?s:.*)"type": "update"'
)


class Workspace:
    def __init__(self, project: Project) -> None:
        self._project = project
        # By their latest paths. One that was deleted stays, in case it is written again.
        self._files: dict[str, EditedFile] = {}
        # Those that another was moved over.
        self._replaced: list[EditedFile] = []
        # The paths at which a file has been read, and so is not new when it is written.
        self._seen: set[str] = set()
        # Those first met as a command's output. One that is then removed was a scratch file.
        self._made_by_command: set[EditedFile] = set()
        self.sweep: Event | None = None

    @property
    def files(self) -> list[EditedFile]:
        return [*self._replaced, *self._files.values()]

    def read(self, call: ToolCall, bodies: Bodies) -> None:
        """Take in a read that succeeded. It may show that an edited file has changed since."""
        path = self._project.relative(next(iter(call.paths), call.preview), call)
        self._seen.add(path)
        if not (file := self._files.get(path)) or file.doubts or file.suspicions:
            return
        if file.differs_from(lines_read(bodies.of(call).output or "")):
            file.suspicions[Reason.CHANGED_OUTSIDE] = call

    def hear_of_change(self, event: Event, body: Body) -> None:
        """Take in the agent's notice that a file was changed behind its back."""
        path = path_of(body.data)
        if path and (file := self._files.get(self._project.relative(path, event))):
            file.suspicions.setdefault(Reason.CHANGED_OUTSIDE, event)

    def edit(self, call: ToolCall, body: Body) -> None:
        """Take in an edit that succeeded."""
        diffs = body.diffs or diffs_of(body.data)
        for diff in diffs:
            path = self._project.relative(diff.path, call)
            if diff.old_path:
                self._move(call, self._project.relative(diff.old_path, call), path)
            is_alone = len(diffs) == 1 or sum(it.path == diff.path for it in diffs) == 1
            file = self._apply(call, path, diff, body, is_alone)
            if body.redacted:
                file.doubt(Reason.REDACTED)
            if changes_redacted_value(diff):
                file.doubt(Reason.REDACTED_CHANGED)
        if not diffs:
            self._edit_without_text(call)

    def run(self, call: ToolCall, body: Body) -> None:
        """Take in a shell command. One that failed may have done any part of its work."""
        folder = folder_of(body.data) or (call.turn.workspace if call.turn else None)
        for effect in effects_of(command_of(body.data) or body.text, folder):
            if effect.action == "sweep":
                self.sweep = call if self._files else None
            elif effect.action in ("format", "revert") or not has_succeeded(call):
                self._suspect(call, effect)
            else:
                self._carry_out(call, effect, is_scratch(effect.path, folder))

    def _file(self, path: str, event: Event, *, existed: bool = True) -> EditedFile:
        if path not in self._files:
            self._files[path] = EditedFile(path, existed=existed)
        self._files[path].note(event)
        return self._files[path]

    def _apply(self, call: ToolCall, path: str, diff: Diff, body: Body, alone: bool) -> EditedFile:
        old, new = diff.old_text, diff.new_text
        if old is None and new is not None:
            said = _MAY_HAVE_REPLACED.match((body.output or "")[:1000])
            is_said_new = bool(diff.versions) or "created" in (body.output or "")[:20]
            existed = bool(diff.approximate or said or path in self._seen) and not is_said_new
            (file := self._file(path, call, existed=existed)).write(
                new, diff.versions and diff.versions[1]
            )
            return file
        file = self._file(path, call, existed=bool(old or not new or diff.hunks or _inserts(body)))
        asked = [it for it in diffs_of(body.data) if it.old_text is not None]
        if old is None:
            if not diff.old_path:
                file.doubt(Reason.NO_TEXT)
        elif new is None and old:
            file.rewrite(old, None)
        elif new is None:
            file.write(None)
        elif diff.hunks and not (_lost_tabs(diff, asked) and asked and file.whole_text()):
            file.patch(diff, body.original, approximate=_lost_tabs(diff, asked))
        elif diff.hunks:
            for number, each in enumerate(asked):
                file.replace(each.old_text or "", each.new_text or "", manner_of(body.data, number))
        elif old == file.whole_text() or (alone and _is_whole(diff, asked)):
            file.rewrite(old, new)
        elif old != new:
            number = asked.index(diff) if diff in asked else 0
            file.replace(old, new, manner_of(body.data, number))
        return file

    def _edit_without_text(self, call: ToolCall) -> None:
        paths = [self._project.relative(path, call) for path in call.paths]
        if call.tool_kind == "move" and len(paths) == 2:
            self._move(call, *paths)
            return
        for path in paths:
            if call.tool_kind == "delete":
                self._file(path, call).write(None)
            else:
                self._file(path, call).doubt(Reason.NO_TEXT)

    def _move(self, call: ToolCall, old_path: str, path: str) -> EditedFile:
        file = self._file(old_path, call)
        if path == old_path:
            return file
        del self._files[old_path]
        self._seen.discard(old_path)
        target = self._files.get(path)
        if target and not file.existed and (text := file.whole_text()) is not None:
            target.note(call)
            target.write(text)  # The usual way to replace a file in one step.
            target.events += file.events[:-1]
            target.doubts = file.suspicions | file.doubts | target.doubts
            return target
        if target and target.exists:
            target.note(call)
            target.write(None)
        if target:
            self._replaced.append(target)
        elif path in self._seen:
            file.doubt(Reason.REPLACED)
        file.path, self._files[path] = path, file
        return file

    def _matching(self, path: str) -> list[str]:
        """Return the known files that a path names: as a file, a folder or a wildcard."""
        if path in self._files:
            return [path] if self._files[path].exists else []
        prefix = "" if path == "." else f"{path}/"
        return [
            each
            for each, file in self._files.items()
            if file.exists and (each.startswith(prefix) or ("*" in path and _fits(each, path)))
        ]

    def _suspect(self, call: ToolCall, effect: Effect) -> None:
        path = self._project.relative(effect.old_path or effect.path, call)
        reason = Reason.REVERTED if effect.action == "revert" else Reason.COMMAND
        for each in self._matching("." if effect.path == "*" else path):
            # Git leaves alone a new file that it was not told about.
            if reason is Reason.COMMAND or each == path or self._files[each].existed:
                self._files[each].suspicions.setdefault(reason, call)

    def _carry_out(self, call: ToolCall, effect: Effect, is_to_scratch: bool) -> None:
        path = self._project.relative(effect.path, call)
        old_path = effect.old_path and self._project.relative(effect.old_path, call)
        if old_path and (is_inside(old_path) or old_path in self._files):
            self._move_by_command(call, old_path, path)
        elif effect.action == "remove":
            for each in self._matching(path) or [path] * (not is_to_scratch):
                if (file := self._file(each, call)) in self._made_by_command:
                    del self._files[each]
                elif file.exists:
                    file.write(None)
        elif (known := self._files.get(path)) and known.exists:
            known.note(call)
            known.suspicions.setdefault(Reason.COMMAND, call)
        elif not is_to_scratch:
            file = self._file(path, call)
            file.doubt(Reason.COMMAND)
            file.exists = True
            if effect.action == "output" and not known and path not in self._seen:
                self._made_by_command.add(file)

    def _move_by_command(self, call: ToolCall, old_path: str, path: str) -> None:
        """The words do not tell a file from a folder, so what is known or a suffix has to."""
        inside = [each for each in self._matching(old_path) if each != old_path]
        for each in inside:
            self._move(call, each, path + each[len(old_path) :])
        if inside:
            return
        has_suffix = bool(posixpath.splitext(old_path)[1])
        if has_suffix and not posixpath.splitext(path)[1] and path not in self._files:
            path = posixpath.join(path, posixpath.basename(old_path))
        is_known = old_path in self._files
        file = self._move(call, old_path, path)
        if not (is_known or has_suffix):
            file.doubt(Reason.COMMAND)


def _fits(path: str, wildcard: str) -> bool:
    return path.count("/") == wildcard.count("/") and fnmatchcase(path, wildcard)


def _inserts(body: Body) -> bool:
    """Return whether a call with no old text adds to a file, rather than making one."""
    return not any(diff.old_text == "" for diff in diffs_of(body.data))


def _lost_tabs(diff: Diff, asked: list[Diff]) -> bool:
    if diff.approximate or diff.versions:
        return diff.approximate
    has_tabs = "\t" in f"{diff.old_text}{diff.new_text}"
    return not has_tabs and any("\t" in f"{it.old_text}{it.new_text}" for it in asked)


def _is_whole(diff: Diff, asked: list[Diff]) -> bool:
    """Return whether two texts with no hunks are of the whole file. No format says so."""
    old, new = diff.old_text or "", diff.new_text or ""
    if diff.approximate or any(it.old_text == old for it in asked):
        return False
    return old.endswith("\n") and not old.startswith((" ", "\t")) and new[:1] not in (" ", "\t")
