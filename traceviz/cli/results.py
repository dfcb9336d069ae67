"""Reading a run for a command, and its results on stdout: JSON, or text coloured on a terminal."""

import gc
import json
import os
import re
import sys
from typing import TYPE_CHECKING

import click
import msgspec

from traceviz.cli.output import warn
from traceviz.timeline.keep import Keep

if TYPE_CHECKING:
    from traceviz.run import Run

# JSON allows these as they are, but a terminal obeys or hides them: DEL and the C1 controls, line
# separators, Unicode's format characters, and the others that it says to draw as nothing.
_INVISIBLE = re.compile(
    r"[\x7f-\x9f\xad\u034f\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u115f\u1160\u17b4\u17b5"
    r"\u180b-\u180f\u200b-\u200f\u2028-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0"
    r"\ufff0-\ufffb\U000110bd\U000110cd\U00013430-\U0001343f\U0001bca0-\U0001bca3"
    r"\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# By the status of a run, an event or a check, or the severity of a finding.
_COLOURS = {
    **dict.fromkeys(("completed", "ok"), "green"),
    **dict.fromkeys(("running", "info"), "cyan"),
    **dict.fromkeys(("failed", "unreadable", "critical"), "red"),
    **dict.fromkeys(("unfinished", "interrupted", "cancelled", "warn", "warning"), "yellow"),
    **dict.fromkeys(("attention", "waiting", "looping", "silent", "stale"), "yellow"),
}


def read_and_warn(file: str, keep: Keep = Keep.EVENTS, *, diagnose: bool = False) -> "Run":
    from traceviz.run import Run  # A command that the index answers imports no parser.

    # The index has no garbage in it, and the process ends soon after, so collecting is waste.
    gc.disable()
    run = Run.open(file, keep, diagnose=diagnose)
    gc.freeze()
    gc.enable()
    for warning in run.warnings():
        warn(f"{run.source.name}: {warning}")
    return run


def print_json(value: object) -> None:
    data = msgspec.json.encode(value, order="deterministic")
    if not data.isascii() or b"\x7f" in data:
        data = _INVISIBLE.sub(lambda match: json.dumps(match[0])[1:-1], data.decode()).encode()
    sys.stdout.buffer.write(data + b"\n")


def colour_of(status: str | None) -> str | None:
    return _COLOURS.get(status or "")


def styled(text: str, colour: str | None) -> str:
    if colour is None or os.environ.get("NO_COLOR") or not sys.stdout.isatty():
        return text
    return click.style(text, fg=colour)


def coloured(text: str, status: str | None) -> str:
    return styled(text, colour_of(status))
