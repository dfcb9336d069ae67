"""The diff in an edit's result, made exact from the original file that is recorded beside it.

Claude Code writes a hunk for display: its leading tabs have become spaces.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from traceviz.agents.claude.wire import Hunk, Replacement, ToolResult
from traceviz.agents.line_diff import lines_with_ends
from traceviz.agents.patches import diff_of_hunks, diff_of_texts, with_versions
from traceviz.model.changes import ELISION, Diff, HunkShape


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
    old, new = lines_with_ends(before), lines_with_ends(after)
    old_texts, new_texts, shapes = [], [], []
    old_at = new_at = 0
    for hunk in hunks:
        signs = "".join([line[:1] or " " for line in hunk.lines if line[:1] in " -+"])
        old_signs, new_signs = signs.replace("+", ""), signs.replace("-", "")
        old_start = max(1, hunk.old_start or 0) - 1
        new_start = new_at + old_start - old_at
        if old_start < old_at or old[old_at:old_start] != new[new_at:new_start]:
            return None
        old_at, new_at = old_start + len(old_signs), new_start + len(new_signs)
        olds, news = old[old_start:old_at], new[new_start:new_at]
        if old_at > len(old) or new_at > len(new):
            return None
        if _context(olds, old_signs) != _context(news, new_signs):
            return None
        old_texts.append("".join(olds))
        new_texts.append("".join(news))
        shapes.append(HunkShape(signs, hunk.old_start, hunk.new_start))
    if old[old_at:] != new[new_at:]:
        return None
    texts = (f"{ELISION}\n".join(each) for each in (old_texts, new_texts))
    return with_versions(Diff(path, next(texts), next(texts), tuple(shapes)), before, after)


def _context(lines: list[str], signs: str) -> list[str]:
    return [line for line, sign in zip(lines, signs, strict=True) if sign == " "]
