"""A change to a file as a unified diff, with its line counts."""

import difflib
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup, escape

from traceviz.formats.updates import Diff

# difflib can take time in proportion to the product of the two lengths. Past this product, the
# changed stretch is shown as removed and added whole.
MAX_COMPARISONS = 1_000_000
_CONTEXT = 3
_TAGS = {"+": "ins", "-": "del"}
_SKIP = '<span class="skip">⋯\n</span>'


class Patch(NamedTuple):
    lines: list[str]

    @property
    def added(self) -> int:
        return sum(line.startswith("+") for line in self.lines)

    @property
    def removed(self) -> int:
        return sum(line.startswith("-") for line in self.lines)


def patch_of(diff: Diff) -> Patch:
    """Hunks have no line numbers, since the texts may be fragments of the file."""
    old, new = _lines(diff.old_text), _lines(diff.new_text)
    same_start = _shared_start(old, new)
    same_end = _shared_start(old[same_start:][::-1], new[same_start:][::-1])
    before = old[max(0, same_start - _CONTEXT) : same_start]
    after = old[len(old) - same_end :][:_CONTEXT]
    old, new = old[same_start : len(old) - same_end], new[same_start : len(new) - same_end]
    if len(old) * len(new) > MAX_COMPARISONS:
        middle = [f"-{line}" for line in old] + [f"+{line}" for line in new]
    else:
        hunks = list(difflib.unified_diff(old, new, n=_CONTEXT, lineterm=""))[3:]
        middle = ["@@" if line.startswith("@@") else line for line in hunks]
    return Patch([f" {line}" for line in before] + middle + [f" {line}" for line in after])


def _shared_start(first: Sequence[str], second: Sequence[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _lines(text: str | None) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def diff_html(text: str) -> Markup:
    """Where one line replaces one other, the part that differs is stressed."""
    lines = text.removesuffix("\n").split("\n")
    signs = " " + "".join(line[:1] or " " for line in lines) + "  "
    html = []
    for number, line in enumerate(lines):
        content = escape(line)
        for removed in (number, number - 1):
            around = signs[max(0, removed) : removed + 4]
            if around[1:3] == "-+" and around[0] != "-" and around[3:] != "+" and removed >= 0:
                content = _stressed(line, lines[2 * removed + 1 - number])
        tag = _TAGS.get(line[:1], "span")
        html.append(_SKIP if line == "@@" else f"<{tag}>{content}\n</{tag}>")
    return Markup("".join(html))


def _stressed(line: str, other: str) -> Markup:
    start = 1 + _shared_start(line[1:], other[1:])
    stop = len(line) - _shared_start(line[start:][::-1], other[start:][::-1])
    if stop - start > 0.7 * len(line) or start == stop:
        return escape(line)
    return Markup("{}<b>{}</b>{}").format(line[:start], line[start:stop], line[stop:])
