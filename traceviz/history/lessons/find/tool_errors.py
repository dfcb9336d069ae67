"""Calls other than commands that a tool turned down, and paths that were not there."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import PureWindowsPath

from traceviz.analysis.work_log import Attempt, Entry
from traceviz.history.lessons.find.found import Found
from traceviz.history.lessons.find.masking import cleaned, masked
from traceviz.history.lessons.find.sequel import sequel, was_interrupted
from traceviz.history.lessons.tool_advice import NO_SUCH_PATH

_CALLS_TO_RECOVER = 6
_FILE_KINDS = ("read", "edit", "search", "delete", "move")
_TAG = re.compile(r"</?\w*error>")
_SAYS_NOTHING = re.compile(r"(?i)(?:error|failed|exit code -?\d+)\W*")
_SENTENCE_END = re.compile(r"(?<=[\w)'\"`])\.(?:\s|$)")
_QUOTATION = re.compile(r"""(?<!\w)(['"`]).*?\1(?!\w)""")
# How alike the names of a missing file and of the one that was meant are, from 0 to 1.
_LIKENESS = 0.85


def tool_errors(entries: Sequence[Entry]) -> Iterator[Found]:
    for position, entry in enumerate(entries):
        if not isinstance(entry, Attempt) or entry.failure is None or entry.line:
            continue
        call = entry.event
        # A subagent's failure is told by its own calls, and a poll's by its command.
        if call.spawns or call.tool_kind == "execute":
            continue
        error = _first_line(cleaned(_TAG.sub("", entry.failure.text), call))
        if not error or _SAYS_NOTHING.fullmatch(error):
            continue
        after = sequel(entries, position, _CALLS_TO_RECOVER)
        if was_interrupted(entry, after):
            continue
        worked = [it for it in after if not it.failure and it.event.tool_kind == call.tool_kind]
        again = [it for it in worked if it.path == entry.path]
        end = next(iter(again or worked or after), None)
        span = (call, end.event) if end else None
        path = cleaned(entry.path or "", call)
        is_on_file = call.tool_kind in _FILE_KINDS
        cause = masked(_SENTENCE_END.split(error)[0], file_names=True)
        if is_on_file:
            cause = _QUOTATION.sub("…", cause)
        # What one file tool says, another does too; other tools' errors are their own.
        subject = (call.tool_kind or "") if is_on_file else call.tool
        cause = cause if is_on_file else f"{call.tool}: {cause}"
        text = f"{path}: {error}" if path not in error else error
        yield Found("tool_error", cause, call, text, subject, span=span)
        # A file that is made soon after was only looked for.
        is_made = any(it.is_edit and it.path == entry.path for it in after)
        is_about_path = path and (path in error or not re.search(r"[/\\]", error))
        if is_on_file and is_about_path and NO_SUCH_PATH.search(error) and not is_made:
            meant = cleaned(_path_meant(entry, after), call)
            yield Found("missing_path", path, call, text, path, meant, span)


def _first_line(output: str) -> str:
    """Return the first line with words, and the next too if it only leads up to that."""
    lines = [line.strip() for line in output.splitlines() if re.search(r"\w", line)]
    # After a file's name comes a quotation from it.
    leads_up = lines and lines[0].endswith(":") and not re.search(r"[/\\]|\.\w+:$", lines[0])
    return " ".join(lines[: 2 if leads_up else 1])


def _path_meant(failed: Attempt, after: list[Attempt]) -> str:
    """Return a path that was then used with success, and has the same name or nearly."""
    wanted = PureWindowsPath(failed.path or "")
    for attempt in after:
        if attempt.path and attempt.path != failed.path and not attempt.failure:
            used = PureWindowsPath(attempt.path)
            likeness = SequenceMatcher(None, wanted.name[:100], used.name[:100]).ratio()
            is_alike = used.stem == wanted.stem or likeness >= _LIKENESS
            if is_alike and bool(used.suffix) == bool(wanted.suffix):
                return attempt.path
    return ""
