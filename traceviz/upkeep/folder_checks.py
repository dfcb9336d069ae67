"""Whether traces can be written to the folder, and by whom they can be read."""

import os
import stat
import sys
import tempfile
from pathlib import Path

from traceviz.upkeep.checks import Check, Result, check


def folder_checks(folder: Path) -> list[Check]:
    return [
        check("writable", "a write succeeds", _writable(folder)),
        check("private", "no access for other users", _private(folder)),
    ]


def _writable(folder: Path) -> Result:
    # Permission bits say nothing of a full disk, a quota or a read-only mount.
    try:
        with tempfile.TemporaryFile(dir=folder, prefix=".doctor-", buffering=0) as probe:
            probe.write(b"\n")
            os.fsync(probe.fileno())
    except OSError as error:
        if not os.path.lexists(folder):
            advice = "Record a run, or name the folder that holds your traces."
            return Result("critical", "the folder does not exist", advice)
        advice = "Name a folder that this user can write to, on a disk with room."
        return Result("critical", f"a write failed: {error.strerror}", advice)
    return Result("ok", "a temporary file was written")


def _private(folder: Path) -> Result:
    if sys.platform == "win32":
        return Result("skipped", "access lists are not examined on Windows")
    try:
        status = folder.stat()
    except OSError as error:
        return Result("warn", f"not measured: {error.strerror}")
    if not stat.S_ISDIR(status.st_mode):
        return Result("warn", "not measured: it is not a folder")
    mode, advice = stat.S_IMODE(status.st_mode), "Run `chmod 700` on the folder."
    if mode & stat.S_IWOTH:
        return Result("critical", f"mode {mode:03o}: every user can write to it", advice)
    if mode & (stat.S_IRWXG | stat.S_IRWXO):
        return Result("warn", f"mode {mode:03o}: other users have access", advice)
    return Result("ok", f"mode {mode:03o}")
