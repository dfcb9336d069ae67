"""Patches, as the old and new text of each file that they change."""

import re
from collections.abc import Iterable

from traceviz.model.changes import Diff

# Stands, in both texts, for the lines between two hunks.
_ELISION = "…"
_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+?)\r?$", re.MULTILINE)


def diff_of_hunks(path: str, hunks: Iterable[list[str]]) -> Diff:
    """Each line of a hunk begins with a space, `-` or `+`."""
    old: list[str] = []
    new: list[str] = []
    for hunk in hunks:
        if old or new:
            old.append(_ELISION)
            new.append(_ELISION)
        old += [line[1:] for line in hunk if line[:1] in " -"]
        new += [line[1:] for line in hunk if line[:1] in " +"]
    return Diff(path, _text(old), _text(new))


def diffs_of_patch(patch: str) -> list[Diff]:
    """Reads the `*** Begin Patch` form that Codex's `apply_patch` takes."""
    _, *fields = _FILE.split(patch.partition("\n*** End Patch")[0])
    diffs = []
    for action, path, body in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        hunks: list[list[str]] = [[]]
        for line in body.strip("\r\n").split("\n"):
            if line.startswith("@@"):
                hunks.append([])
            elif not line.startswith("*** "):
                hunks[-1].append(line)
        diff = diff_of_hunks(path, filter(None, hunks))
        if action == "Add":
            diff = Diff(path, None, diff.new_text)
        diffs.append(Diff(path, "", None) if action == "Delete" else diff)
    return diffs


def _text(lines: list[str]) -> str:
    return "\n".join([*lines, ""])
