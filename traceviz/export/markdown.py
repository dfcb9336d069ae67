"""Puts trace text into Markdown, where it stays text."""

import re

from traceviz.text import one_line, printable

_SPAN_CHARS = 200
_LINE_CHARS = 300


def sentence(text: str) -> str:
    """Format a finding's sentence, in which only what lies between backticks is trace text."""
    pieces = one_line(text).split("`")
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
