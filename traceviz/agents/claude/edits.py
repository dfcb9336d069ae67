"""The diff in an edit's result, made exact from the original file that is recorded beside it.

Claude Code writes a hunk for display: its leading tabs have become spaces.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from traceviz.agents.claude.wire import Hunk, Replacement, ToolResult
from traceviz.agents.patches import diff_of_hunks, diff_of_texts, with_versions
from traceviz.model.changes import Diff


def made_diffs(result: ToolResult) -> list[Diff]:
    """Return the change that a result records, if any."""
    path, hunks = result.file_path, result.structured_patch or []
    before = result.original_file_contents if result.original_file is None else result.original_file
    if not path:
        return []
    is_new = result.type == "create" or (result.old_string == "" and not before)
    if is_new and isinstance(text := result.new_string or result.content, str):
        return [with_versions(Diff(path, None, text), "", text)]
    outcomes = [] if before is None else list(_outcomes(before, result))
    for after in outcomes:
        if exact := _with_true_lines(path, hunks, before or "", after):
            return [exact]
    if not hunks:
        return [diff_of_texts(path, before, outcomes[0])] if before and outcomes else []
    diff = diff_of_hunks(path, ((it.old_start, it.new_start, it.lines) for it in hunks))
    if before and outcomes and not result.user_modified and "\t" in before + outcomes[0]:
        return [diff_of_texts(path, before, outcomes[0])]  # Its hunks hide a change of tabs.
    may_have_had_tabs = before is None or "\t" in before
    is_indented = any(line.startswith("  ", 1) for it in hunks for line in it.lines)
    return [replace(diff, approximate=may_have_had_tabs and is_indented)]


def _outcomes(before: str, result: ToolResult) -> Iterator[str]:
    """Yield what the file may have become. Removing a text can take its newline with it."""
    if isinstance(result.content, str):
        yield result.content
        return
    edits = result.edits or [Replacement(result.old_string, result.new_string, result.replace_all)]
    for takes_newline in (False, True) if any(it.new_string == "" for it in edits) else (False,):
        text: str | None = before
        for edit in edits:
            text = None if text is None else _replaced(text, edit, takes_newline)
        if text is not None:
            yield text


def _replaced(text: str, edit: Replacement, takes_newline: bool) -> str | None:
    old, new = edit.old_string, edit.new_string
    if old is None or new is None:
        return None
    if "\r\n" in text and "\r" not in old + new and text.count("\r\n") == text.count("\n"):
        old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
    if takes_newline and not new and not old.endswith("\n"):
        old = next((old + end for end in ("\n", "\r\n") if old + end in text), old)
    if not old:
        return None if text.strip() else new
    return text.replace(old, new, -1 if edit.replace_all else 1) if old in text else None


def _with_true_lines(path: str, hunks: Sequence[Hunk], before: str, after: str) -> Diff | None:
    """Return the hunks with lines taken from the texts, if they lead from one to the other."""
    if not hunks:
        return None
    old, new = before.split("\n"), after.split("\n")
    true_hunks = []
    old_at = new_at = 0
    for hunk in hunks:
        skipped = max(1, hunk.old_start or 0) - 1 - old_at
        if skipped < 0 or old[old_at : old_at + skipped] != new[new_at : new_at + skipped]:
            return None
        old_at, new_at = old_at + skipped, new_at + skipped
        lines: list[str] = []
        for sign in (line[:1] or " " for line in hunk.lines if line[:1] in " -+"):
            sides = [(old, old_at)] * (sign != "+") + [(new, new_at)] * (sign != "-")
            if len(found := {_line_at(*side) for side in sides}) != 1 or not (line := found.pop()):
                return None
            lines += [sign + line[:-1]] if line.endswith("\n") else [sign + line, "\\"]
            old_at, new_at = old_at + (sign != "+"), new_at + (sign != "-")
        true_hunks.append((hunk.old_start, hunk.new_start, lines))
    if (old[old_at:] or [""]) != (new[new_at:] or [""]):
        return None
    return with_versions(diff_of_hunks(path, true_hunks), before, after)


def _line_at(pieces: list[str], index: int) -> str:
    """Return a line, with its newline, of a text that was split at them. Past the end it is ""."""
    return f"{pieces[index]}\n" if index < len(pieces) - 1 else "".join(pieces[index:])
