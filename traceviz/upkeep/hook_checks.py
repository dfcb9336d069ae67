"""Checks that the Claude Code hook is installed and has not failed lately, without running it."""

import os
import shlex
import shutil
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from traceviz.agents.claude.hooks.error_log import log_path
from traceviz.agents.claude.hooks.events import RECORDED_EVENTS
from traceviz.agents.claude.hooks.installation import (
    BadSettings,
    installed_commands,
    read_settings,
    settings_path,
)
from traceviz.text import plural
from traceviz.upkeep.checks import CLOCK_SLACK_MS, Result, absent, warn_if

_INSTALL = "Run `traceviz hook --install`."
_CAUSE_CHARS = 200


def check_installation(*, required: bool) -> Result:
    path = settings_path()
    try:
        settings = read_settings(path)
    except BadSettings as error:
        return Result("warn", str(error).rpartition("; ")[0], "Correct that file.")
    except OSError as error:
        return Result("warn", f"cannot read {path}: {error.strerror}", "Correct that file.")
    if not (by_event := installed_commands(settings)):
        return absent(f"not installed in {path}", _INSTALL, required=required)
    if settings.get("disableAllHooks") is True:
        advice = f"Remove `disableAllHooks` from {path}."
        return Result("critical", "installed, but all hooks are switched off", advice)
    for program in sorted({_program(it) for commands in by_event.values() for it in commands}):
        if shutil.which(program) is None:
            return Result("critical", f"its program, {program}, cannot be run", _INSTALL)
    count = sum(event in by_event for event in RECORDED_EVENTS)
    text = f"installed for {count} of {len(RECORDED_EVENTS)} events in {path}"
    return warn_if(count < len(RECORDED_EVENTS), text, _INSTALL, count)


def check_errors(window_s: float, now_ms: int, *, is_installed: bool) -> Result:
    """Check the error log, even with no hook installed, since a project can have its own."""
    path = log_path()
    try:
        entries = [*_entries(path.with_suffix(".log.1")), *_entries(path)]
    except OSError as error:
        return Result("warn", f"cannot read {error.filename or path}: {error.strerror}")
    advice = f"Read {path}, and delete it once the cause is gone."
    if any(at_ms > now_ms + CLOCK_SLACK_MS for at_ms, _ in entries):
        return Result("warn", "an error is dated in the future", advice)
    if recent := [cause for at_ms, cause in entries if at_ms >= now_ms - window_s * 1000]:
        text = f"{plural(len(recent), 'error')}, the last: {recent[-1][:_CAUSE_CHARS]}"
        return Result("warn", text, advice, len(recent))
    if not (entries or is_installed):
        return Result("skipped", "no log, and no hook known to write one")
    return Result("ok", f"0 errors, and {len(entries):,} earlier", value=0)


def _program(command: str) -> str:
    words = shlex.split(command, comments=True)
    return os.path.expanduser(os.path.expandvars(words[0]))


def _entries(path: Path) -> Iterator[tuple[float, str]]:
    """Yield each entry's time and cause. A line with no time may be as late as the file."""
    try:
        lines, modified_s = path.read_bytes().splitlines(), path.stat().st_mtime
    except FileNotFoundError:
        return
    for line in filter(None, (it.decode(errors="replace").strip() for it in lines)):
        time, _, cause = line.partition(" ")
        try:
            at_s = datetime.fromisoformat(time).timestamp()
        except (ValueError, OverflowError):
            at_s, cause = modified_s, line
        yield at_s * 1000, cause
