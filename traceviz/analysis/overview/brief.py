"""Trace text for a line of an overview or a journal: short, and redacted.

Such lines leave the trace: they go into files, alerts and other agents' prompts.
"""

import re
from functools import cache, lru_cache

from traceviz.model.events import PREVIEW_CHARS, Event, ToolCall
from traceviz.redaction.redactor import Redactor
from traceviz.text import one_line, printable
from traceviz.timeline.error_line import telling_line

_BRIEF_CHARS = 120

# What is left of a secret that was cut has lost the form that it is known by.
_CUT_WORD = re.compile(r"[\w+/=.:-]{8,}(?=…)", re.ASCII)


@cache
def _redactor() -> Redactor:
    return Redactor(thorough=True)


def redacted(text: str) -> str:
    """Return the text redacted, on one line. A long word before an ellipsis is removed too."""
    text = _redactor().redact(printable(text))
    return one_line(_CUT_WORD.sub("", text) if "…" in text else text)


@lru_cache(maxsize=4096)
def brief(text: str, cut_at: int = PREVIEW_CHARS) -> str:
    """Return the text redacted and shortened. One of `cut_at` characters is taken as cut."""
    text = redacted(f"{text[:cut_at]}…" if len(text) >= cut_at else text)
    return text if len(text) <= _BRIEF_CHARS else f"{text[:_BRIEF_CHARS]}…"


def in_ticks(text: str) -> str:
    return "`{}`".format(brief(text).replace("`", "'"))


def named(call: ToolCall) -> str:
    """Describe a call: a command by itself, and any other by its tool and subject."""
    subject = call.subject
    if call.tool_kind == "execute" and subject:
        return in_ticks(subject)
    shown = subject if len(subject) >= PREVIEW_CHARS else call.relative(subject)
    return brief(call.tool) + (f" {in_ticks(shown)}" if shown and shown != call.tool else "")


@lru_cache(maxsize=16)  # The journal and the feed both ask, and a loop asks again and again.
def error_in(output: str) -> str:
    """Return the main error line. The output is redacted first, since a secret can span lines."""
    line = telling_line(_redactor().redact(printable(output.replace("\r", "\n")))) or ""
    return brief(line.removeprefix("E "))


def ending_of(end: Event) -> str:
    """Describe the end of a turn, such as `Turn 3 failed: the model refused`."""
    text = f"Turn {end.turn.number} {end.name}" if end.turn else f"A turn {end.name}"
    is_telling = end.preview not in ("", "end_turn", end.name)
    return f"{text}: {brief(end.preview)}" if is_telling else text
