"""Renders a unified diff as HTML."""

import re

from markupsafe import Markup, escape

from traceviz.timeline.diffs import shared_ends

_TAGS = {"+": "ins", "-": "del"}
_HEADER = re.compile(r"@@ -(\d{1,10})(?:,\d+)? \+(\d{1,10})")

# The numbers that a line has, or would have, in the old file and the new.
_Position = tuple[int, int] | None


def diff_html(text: str, position: _Position = None) -> Markup:
    """Mark up a diff's lines. Where one line replaces one other, what differs is stressed."""
    lines = text.removesuffix("\n").split("\n")
    signs = " " + "".join(line[:1] or " " for line in lines) + "  "
    html = []
    # Escaping leaves the line ends where they are, and once is much quicker than for each line.
    escaped = str(escape(text)).split("\n")
    has_pair = "-+" in signs
    for number, (line, content) in enumerate(zip(lines, escaped, strict=False)):
        for removed in (number, number - 1) if has_pair else ():
            around = signs[max(0, removed) : removed + 4]
            if around[1:3] == "-+" and around[0] != "-" and around[3:] != "+" and removed >= 0:
                content = _stressed(line, lines[2 * removed + 1 - number])
        tag = _TAGS.get(line[:1], "span")
        if line.startswith(("@@", "\\")):
            html.append(f'<span class="skip">{"⋯" if line == "@@" else content}\n</span>')
        else:
            html.append(f"<{tag}{_numbers(position, tag)}>{content}\n</{tag}>")
        position = _after(position, line)
    return Markup("".join(html))


def resumed_hunk(text: str, start: int) -> str:
    """Return a header that numbers the diff's lines from `start` on, if they need and have one."""
    if not text.endswith("\n", 0, start) or text.startswith("@@", start):
        return ""
    position: _Position = None
    for line in text[text.rfind("\n@@", 0, start) + 1 : start - 1].split("\n"):
        position = _after(position, line)
    return "@@ -{} +{} @@\n".format(*position) if position else ""


def _after(position: _Position, line: str) -> _Position:
    if line.startswith("@@"):
        header = _HEADER.match(line)
        return (int(header[1]), int(header[2])) if header else None
    if line.startswith("\\"):  # The note that the line above has no newline.
        return position
    return position and (position[0] + (line[:1] != "+"), position[1] + (line[:1] != "-"))


def _numbers(position: _Position, tag: str) -> str:
    """Return a line's numbers as attributes, so that they stay out of a selection."""
    if position is None:
        return ""
    old, new = "" if tag == "ins" else position[0], "" if tag == "del" else position[1]
    return f' data-old="{old}" data-new="{new}"'


def _stressed(line: str, other: str) -> Markup:
    same_start, same_end = shared_ends(line[1:], other[1:])
    start, stop = 1 + same_start, len(line) - same_end
    if stop - start > 0.7 * len(line) or start == stop:
        return escape(line)
    return Markup("{}<b>{}</b>{}").format(line[:start], line[start:stop], line[stop:])
