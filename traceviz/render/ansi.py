"""Turns a terminal's colour codes into spans with a few CSS classes."""

from markupsafe import Markup, escape
from rich.color import Color, ColorSystem
from rich.style import Style
from rich.text import Text


def ansi_html(output: str) -> Markup:
    text = Text.from_ansi(output)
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
