"""Makes trace text fit to store and to compare: no secrets, and nothing of one machine or run."""

import re
from functools import cache

from traceviz.model.events import Event
from traceviz.redaction.redactor import Redactor
from traceviz.shell import outputs
from traceviz.text import one_line

_CHARS = 240
_HOME = re.compile(r"(?<![\w.~-])(?:/(?:Users|home)/|[A-Z]:\\Users\\)[^\s/\\'\"]+")
_PATH = re.compile(r"[^\s'\"`(),;]*[/\\][^\s'\"`(),;]*|\b[\w-]+\.[a-z]{1,5}(?=:\d)")
_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]*\.[a-z]{1,5}\b")
_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+(?:[.,]\d+)*")


@cache
def _redactor() -> Redactor:
    return Redactor(thorough=True)


def cleaned(text: str, event: Event) -> str:
    """Return the text redacted, with its paths relative to the workspace or to `~`."""
    workspace = ((event.turn and event.turn.workspace) or "").rstrip("/\\")
    if workspace and workspace in text:
        text = re.sub(rf"(?<![\w./-]){re.escape(workspace)}[/\\](?=[\w.])", "", text)
    text = _redactor().redact(text)
    return _HOME.sub("~", text) if "Users" in text or "/home/" in text else text


def shortened(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _CHARS else f"{text[:_CHARS]}…"


def masked(text: str, *, file_names: bool = False) -> str:
    """Return a line with `…` for each path, and `#` for each number or random name."""
    text = _PATH.sub("…", shortened(text))
    return _NUMBER.sub("#", outputs.masked(_FILE_NAME.sub("…", text) if file_names else text))
