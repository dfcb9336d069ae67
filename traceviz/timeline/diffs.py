"""A change to a file as a unified diff, with its line counts."""

import difflib
from collections.abc import Sequence
from typing import NamedTuple

from traceviz.model.changes import Diff

# difflib can take time in proportion to the product of the two lengths. Past this product, the
# changed stretch is shown as removed and added whole.
MAX_COMPARISONS = 1_000_000
_CONTEXT = 3


class Patch(NamedTuple):
    lines: list[str]

    @property
    def added(self) -> int:
        return sum(line.startswith("+") for line in self.lines)

    @property
    def removed(self) -> int:
        return sum(line.startswith("-") for line in self.lines)


def patch_of(diff: Diff) -> Patch:
    """Return a change as a unified diff. Hunks have no line numbers: a text may be a fragment."""
    old, new = _lines(diff.old_text), _lines(diff.new_text)
    same_start, same_end = shared_ends(old, new)
    before = old[max(0, same_start - _CONTEXT) : same_start]
    after = old[len(old) - same_end :][:_CONTEXT]
    old, new = old[same_start : len(old) - same_end], new[same_start : len(new) - same_end]
    if len(old) * len(new) > MAX_COMPARISONS:
        middle = [f"-{line}" for line in old] + [f"+{line}" for line in new]
    else:
        hunks = list(difflib.unified_diff(old, new, n=_CONTEXT, lineterm=""))[3:]
        middle = ["@@" if line.startswith("@@") else line for line in hunks]
    return Patch([f" {line}" for line in before] + middle + [f" {line}" for line in after])


def line_counts(diff: Diff) -> tuple[int, int]:
    """Return the numbers of lines added and removed. Most edits need no matching."""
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
    start = shared_start(first, second)
    return start, shared_start(first[start:][::-1], second[start:][::-1])


def shared_start(first: Sequence[str], second: Sequence[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _lines(text: str | None) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
