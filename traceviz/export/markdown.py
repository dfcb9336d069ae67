"""Puts trace text into Markdown, where it stays text."""

import re

from traceviz.text import one_line, printable

_SPAN_CHARS = 200
_LINE_CHARS = 300
_MARKUP = re.compile(r"[<\[@#\\&]|://|www\.|~~", re.IGNORECASE)


def sentence(text: str) -> str:
    """Format a finding's sentence, in which what lies between backticks is trace text.

    A slice's file can say anything in the rest too, so that stays plain only if it has no markup.
    """
    pieces = one_line(text).split("`")
    if any(map(_MARKUP.search, pieces[::2])):
        return code_span(text)
    return "".join(code_span(it) if number % 2 else it for number, it in enumerate(pieces))


def code_span(text: str) -> str:
    text = _cut(one_line(text), _SPAN_CHARS).replace("`", "'")
    return f"`{text or ' '}`"


def code_block(text: str) -> str:
    """Put text in a code block, whose fence is longer than any run of backticks inside."""
    text = "\n".join(_cut(line, _LINE_CHARS) for line in printable(text).splitlines())
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _cut(text: str, chars: int) -> str:
    return text if len(text) <= chars else f"{text[:chars]}…"
