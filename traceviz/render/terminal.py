"""Renders a command's output as its terminal left it: colours kept, other codes gone."""

import re

from markupsafe import Markup, escape
from rich.color import Color, ColorSystem
from rich.style import Style
from rich.text import Text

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
    text = Text.from_ansi("".join(pieces))
    html: list[str] = []
    position = 0
    for start, stop, style in text.spans:
        if isinstance(style, Style) and (classes := _classes(style)):
            html += escape(text.plain[position:start]), f'<span class="{classes}">'
            html += escape(text.plain[start:stop]), "</span>"
            position = stop
    return Markup("".join([*html, escape(text.plain[position:])]))


def _classes(style: Style) -> str:
    classes = [f"ansi-{name}" for name in ("bold", "italic", "underline") if getattr(style, name)]
    # A background is shown as a tint of its colour, so that text stays readable in both themes.
    if (hue := _hue(style.bgcolor)) is not None:
        classes += f"ansi-{hue}", "ansi-tint"
    elif (hue := _hue(style.color)) is not None:
        classes.append(f"ansi-{hue}")
    return " ".join(classes)


def _hue(colour: Color | None) -> int | None:
    number = colour.downgrade(ColorSystem.STANDARD).number if colour else None
    return None if number is None else number % 8
