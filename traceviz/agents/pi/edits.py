"""The diffs that the `edit` tool's result records."""

import re

from traceviz.agents.patches import RecordedHunk, diff_of_hunks, diff_of_unified
from traceviz.agents.pi.wire import Details
from traceviz.model.changes import Diff

# A sign, a line number padded with spaces, and the line. Any other row stands for lines left out.
_ROW = re.compile(r"([ +-]) *(\d{1,10})(?: (.*))?", re.DOTALL)


def made_diffs(path: str, details: Details) -> list[Diff]:
    """Read a result's patch, or else the numbered diff that is all that older versions record."""
    if details.patch:
        diff = diff_of_unified(path, details.patch)
    else:
        diff = diff_of_hunks(path, _numbered_hunks(details.diff or ""))
    return [diff] if diff.hunks else []


def _numbered_hunks(diff: str) -> list[RecordedHunk]:
    """Place each hunk by its first changed line, since early versions misnumber the context."""
    hunks: list[RecordedHunk] = []
    lines: list[str] = []
    starts: tuple[int, int] | None = None
    # How many lines the file has gained so far.
    gained = 0
    for row in (*map(_ROW.fullmatch, diff.split("\n")), None):
        if row is None:
            if starts:
                hunks.append((*starts, lines))
            lines, starts = [], None
            continue
        sign, number, text = row.groups("")
        if sign != " ":
            if starts is None:
                old = int(number) - len(lines) - (gained if sign == "+" else 0)
                starts = max(old, 1), max(old + gained, 1)
            gained += 1 if sign == "+" else -1
        lines.append(sign + text)
    return hunks
