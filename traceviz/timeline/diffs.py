"""A change to a file as a unified diff, with its line counts."""

import difflib
from collections.abc import Sequence
from typing import NamedTuple

from traceviz.model.changes import Diff, Hunk

# difflib can take time in proportion to the product of the two lengths. Past this product, the
# changed stretch is shown as removed and added whole.
MAX_COMPARISONS = 1_000_000
_CONTEXT = 3


class Patch(NamedTuple):
    lines: list[str]

    @property
    def added(self) -> int:
        return [line[:1] for line in self.lines].count("+")

    @property
    def removed(self) -> int:
        return [line[:1] for line in self.lines].count("-")


def patch_of(diff: Diff) -> Patch:
    """Return a change as a unified diff. Only recorded hunks have line numbers."""
    if recorded := _recorded_patch(diff):
        return recorded
    old, new = _lines(diff.old_text), _lines(diff.new_text)
    same_start, same_end = shared_ends(old, new)
    before = old[max(0, same_start - _CONTEXT) : same_start]
    after = old[len(old) - same_end :][:_CONTEXT]
    old, new = old[same_start : len(old) - same_end], new[same_start : len(new) - same_end]
    if not 0 < len(old) * len(new) <= MAX_COMPARISONS:
        middle = [f"-{line}" for line in old] + [f"+{line}" for line in new]
    else:
        hunks = list(difflib.unified_diff(old, new, n=_CONTEXT, lineterm=""))[3:]
        middle = ["@@" if line.startswith("@@") else line for line in hunks]
    return Patch([f" {line}" for line in before] + middle + [f" {line}" for line in after])


def _recorded_patch(diff: Diff) -> Patch | None:
    """Lay the texts out by their recorded hunks, unless a redaction has changed their lines."""
    old, new = _lines(diff.old_text), _lines(diff.new_text)
    signs = " ".join(hunk.signs for hunk in diff.hunks)
    if (len(signs) - signs.count("+"), len(signs) - signs.count("-")) != (len(old), len(new)):
        return None
    olds, news, lines = iter(old), iter(new), []
    for number, hunk in enumerate(diff.hunks):
        if number:
            next(olds), next(news)  # The elision.
        if hunk.old_start is not None and hunk.new_start is not None:
            sizes = (len(hunk.signs) - hunk.signs.count(it) for it in "+-")
            lines.append("@@ -{0},{2} +{1},{3} @@".format(hunk.old_start, hunk.new_start, *sizes))
        elif number:
            lines.append("@@")
        for sign in hunk.signs:
            was, now = (None if sign == "+" else next(olds)), (None if sign == "-" else next(news))
            lines.append(f"{sign}{was if now is None else now}")
    return Patch(lines) if diff.hunks else None


def hunks_of(diff: Diff) -> list[Hunk]:
    """Return the recorded hunks, or else the whole change as one."""
    if diff.hunks:
        return [
            Hunk(it.signs.count("+"), it.signs.count("-"), it.old_start, it.new_start)
            for it in diff.hunks
        ]
    return [Hunk(*line_counts(diff))] if diff.old_text or diff.new_text else []


def line_counts(diff: Diff) -> tuple[int, int]:
    """Return the numbers of lines added and removed. Most edits need no matching."""
    if diff.hunks:
        signs = "".join(hunk.signs for hunk in diff.hunks)
        return signs.count("+"), signs.count("-")
    old, new = changed_lines(diff)
    if set(old).isdisjoint(new):
        return len(new), len(old)
    patch = patch_of(diff)
    return patch.added, patch.removed


def changed_lines(diff: Diff) -> tuple[list[str], list[str]]:
    """Return the old and new lines, less those at each end that they share."""
    old, new = _lines(diff.old_text), _lines(diff.new_text)
    start, end = shared_ends(old, new)
    return old[start : len(old) - end], new[start : len(new) - end]


def shared_ends(first: Sequence[str], second: Sequence[str]) -> tuple[int, int]:
    """Return how much they share at the start, and how much of the rest at the end."""
    if not (first and second) or (first[0] != second[0] and first[-1] != second[-1]):
        return 0, 0
    start = shared_start(first, second)
    return start, shared_start(first[start:][::-1], second[start:][::-1])


def shared_start(first: Sequence[str], second: Sequence[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _lines(text: str | None) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
