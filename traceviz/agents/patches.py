"""Patches that an agent recorded, as diffs that keep their hunks."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from msgspec.structs import replace

from traceviz.agents.line_diff import lines_with_ends, signs_between, spans_of
from traceviz.model.changes import ELISION, Diff, HunkShape

_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+?)\r?$", re.MULTILINE)
_MOVE = re.compile(r"^\*\*\* Move to: (.+?)\r?$", re.MULTILINE)
_HUNK = re.compile(r"^@@ -(\d{1,10})(?:,\d+)? \+(\d{1,10})(?:,\d+)? @@.*\n?", re.MULTILINE)

# The hunk's first line number in the old file and the new, if known; and its lines, each of which
# begins with a space, `-` or `+`, or with `\` to say that the line above has no newline.
RecordedHunk = tuple[int | None, int | None, Sequence[str]]


def diff_of_hunks(path: str, hunks: Iterable[RecordedHunk]) -> Diff:
    old: list[str] = []
    new: list[str] = []
    shapes: list[HunkShape] = []
    unended = ""
    for old_start, new_start, given in hunks:
        unended = "".join(above[:1] for above, line in pairwise(given) if line[:1] == "\\")
        lines = [line or " " for line in given if line[:1] in " -+"]
        if shapes:
            old.append(ELISION)
            new.append(ELISION)
        old += [line[1:] for line in lines if line[0] != "+"]
        new += [line[1:] for line in lines if line[0] != "-"]
        shapes.append(HunkShape("".join(line[0] for line in lines), old_start, new_start))
    texts = _text(old, not unended.strip("+")), _text(new, not unended.strip("-"))
    return Diff(path, *texts, tuple(shapes))


def diff_of_texts(path: str, before: str, after: str) -> Diff:
    """Return the hunks between two whole texts of a file."""
    old, new = lines_with_ends(before), lines_with_ends(after)
    hunks = []
    for signs, old_at, new_at in spans_of(signs_between(old, new)):
        lines: list[str] = []
        hunks.append((old_at + 1, new_at + 1, lines))
        for sign in signs:
            line = new[new_at] if sign == "+" else old[old_at]
            lines += [sign + line[:-1]] if line.endswith("\n") else [sign + line, "\\"]
            old_at, new_at = old_at + (sign != "+"), new_at + (sign != "-")
    return with_versions(diff_of_hunks(path, hunks), before, after)


def with_versions(diff: Diff, before: str, after: str) -> Diff:
    return replace(diff, versions=(hash(before), hash(after)))


def diff_of_unified(path: str, text: str) -> Diff:
    """Read one file's unified diff. Whatever comes before its first hunk is left out."""
    _, *fields = _HUNK.split(text)
    hunks = zip(fields[::3], fields[1::3], fields[2::3], strict=True)
    return diff_of_hunks(
        path, ((int(old), int(new), body.rstrip("\n").split("\n")) for old, new, body in hunks)
    )


def diffs_of_patch(patch: str) -> list[Diff]:
    """Read a patch in the `*** Begin Patch` form, which has no line numbers."""
    _, *fields = _FILE.split(patch.partition("\n*** End Patch")[0])
    diffs = []
    for action, path, body in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        hunks: list[list[str]] = [[]]
        for line in body.strip("\r\n").split("\n"):
            if line.startswith("@@"):
                hunks.append([])
            elif not line.startswith("*** "):
                hunks[-1].append(line)
        diff = diff_of_hunks(path, ((None, None, lines) for lines in hunks if lines))
        if action == "Add":
            diff = Diff(path, None, diff.new_text)
        elif action == "Delete":
            diff = Diff(path, "", None)
        elif move := _MOVE.search(body):
            diff = replace(diff, path=move[1], old_path=path)
        diffs.append(diff)
    return diffs


def _text(lines: list[str], ends_in_newline: bool) -> str:
    return "\n".join([*lines, ""] if ends_in_newline else lines)
