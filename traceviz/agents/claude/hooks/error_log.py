"""The hook's error log: private, bounded, and never a cause of failure itself.

It is kept apart from the trace folder, which may be the very thing that cannot be written.
An entry is one line: a UTC time in ISO 8601, a space, and the cause.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from traceviz.errors import TracevizError

MAX_LOG_BYTES = 256 * 1024


def log_path() -> Path:
    return Path.home() / ".traceviz" / "hook-errors.log"


def log_error(error: BaseException) -> None:
    """Append the error to the log, and print it on stderr."""
    cause = _describe(error)
    with suppress(OSError, RuntimeError):  # A full disk, or a user with no home folder.
        _append(log_path(), f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {cause}\n")
    print_error(cause)


def print_error(message: str) -> None:
    """Write to stderr, which does not reach the model when the hook exits 0."""
    with suppress(OSError):
        os.write(2, f"traceviz: {message}\n".encode())


def _describe(error: BaseException) -> str:
    from traceviz.text import one_line

    if isinstance(error, TracevizError | OSError | ImportError):
        return one_line(str(error))
    # The message of an unforeseen error might quote the payload, which is not redacted yet.
    from traceback import extract_tb

    places = [f"{frame.filename}:{frame.lineno}" for frame in extract_tb(error.__traceback__)]
    return one_line(" at ".join([type(error).__name__, *places[-1:]]))


def _append(path: Path, entry: str) -> None:
    path.parent.mkdir(0o700, exist_ok=True)
    with suppress(FileNotFoundError):
        if path.stat().st_size >= MAX_LOG_BYTES:
            path.replace(path.with_suffix(".log.1"))
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
        log.write(entry.encode())
