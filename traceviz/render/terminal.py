"""Renders a command's output as its terminal left it: colours kept, other codes gone."""

import re

from markupsafe import Markup, escape

from traceviz.render.highlighting import may_colour
from traceviz.text import CONTROL, ESCAPE

MAX_COLOURED_CHARS = 100_000

_COLOUR_CODE = re.compile(r"(\x1b\[[0-9;]{0,60}m)")


def as_left_on_screen(output: str) -> str:
    """Keep only the last state of each line that was redrawn, such as a progress bar."""
    if "\r" in output:
        lines = output.split("\n")
        output = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)
    return output


def coloured(output: str) -> Markup:
    pieces = _COLOUR_CODE.split(output)
    pieces[::2] = [CONTROL.sub("", ESCAPE.sub("", piece)) for piece in pieces[::2]]
    if len(pieces) == 1 or len(output) > MAX_COLOURED_CHARS or not may_colour(output):
        return escape("".join(pieces[::2]))
    from traceviz.render.ansi import ansi_html  # It is slow to import, and few outputs need it.

    return ansi_html("".join(pieces))
