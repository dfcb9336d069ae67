"""Reading a run for a command, and its results on stdout: JSON, or text coloured on a terminal."""

import gc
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

# JSON allows DEL and the C1 controls as they are, but a terminal would obey them.
_CONTROL = re.compile(rb"\xc2[\x80-\x9f]|\x7f")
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
    if b"\xc2" in data or b"\x7f" in data:
        data = _CONTROL.sub(lambda match: b"\\u%04x" % match[0][-1], data)
    sys.stdout.buffer.write(data + b"\n")


def colour_of(status: str | None) -> str | None:
    return _COLOURS.get(status or "")


def styled(text: str, colour: str | None) -> str:
    if colour is None or os.environ.get("NO_COLOR") or not sys.stdout.isatty():
        return text
    return click.style(text, fg=colour)


def coloured(text: str, status: str | None) -> str:
    return styled(text, colour_of(status))
