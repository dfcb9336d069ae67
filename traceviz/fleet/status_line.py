"""`traceviz status --line`. It runs at every prompt, so it is quick, and it never fails.

The line goes into shell prompts and agents' contexts. So of a trace's text it holds only the
identifier, in characters that mean nothing to a shell.
"""

import json
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

NEUTRAL = "traceviz: no status"
STALE_AFTER_S = 30

_MAX_BYTES = 256 * 1024
_NO_WAIT = getattr(os, "O_NONBLOCK", 0)
_NAMED = 3
_NAME_CHARS = 24


def print_line(arguments: Sequence[str]) -> None:
    with suppress(OSError):
        sys.stdout.buffer.write(f"{line_from(_path_in(arguments))}\n".encode())
        sys.stdout.flush()


def line_from(path: str | None) -> str:
    try:
        # A pipe with no writer would block.
        descriptor = os.open(os.path.expanduser(path or ""), os.O_RDONLY | _NO_WAIT)
        with open(descriptor, "rb") as file:
            return _line(json.loads(file.read(_MAX_BYTES)))
    except Exception:
        return NEUTRAL


def _path_in(arguments: Sequence[str]) -> str | None:
    for flag, following in zip(arguments, [*arguments[1:], None], strict=True):
        name, equals, value = flag.partition("=")
        if name == "--state-file":
            return value if equals else following
    return None


def _line(state: dict[str, Any]) -> str:
    age = datetime.now(UTC) - datetime.fromisoformat(state["generatedAt"])
    if abs(age.total_seconds()) > STALE_AFTER_S:
        return NEUTRAL
    counts = {name: n for name, n in state["counts"].items() if type(n) is int and n >= 0}
    parts = [f"{counts['running']} running"] if "running" in counts else []
    if count := counts.get("attention"):
        listed = state.get("attention", [])[:_NAMED]
        names = [f"{_plain(it['identifier'])} {_plain(it['kind'])}" for it in listed]
        which = f": {', '.join(names)}{', ...' if count > len(names) else ''}" if names else ""
        parts.append(f"{count} need{'s' if count == 1 else ''} attention{which}")
    parts += [f"{counts[name]} {name}" for name in ("failed", "reading") if counts.get(name)]
    return f"traceviz: {'; '.join(parts)}" if parts else NEUTRAL


def _plain(text: str) -> str:
    return re.sub(r"[^\w.-]", "_", text[:_NAME_CHARS])
