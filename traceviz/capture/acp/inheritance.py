"""What the agent would have inherited from the client, had no Python process come between."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

# What Python sets LC_CTYPE to when it starts in the C locale.
_COERCED_LOCALES = ("C.UTF-8", "C.utf8", "UTF-8")


def original_environment() -> dict[str, str]:
    """Return the environment that this process was started with, in its order."""
    try:
        entries = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    except OSError:  # Only Linux keeps it. The C locale also turns UTF-8 mode on.
        found = dict(os.environ)
        was_c_locale = sys.flags.utf8_mode and "PYTHONUTF8" not in found
        if was_c_locale and found.get("LC_CTYPE") in _COERCED_LOCALES:
            del found["LC_CTYPE"]
        return found
    parts = (entry.partition("=") for entry in entries)
    return {name: value for name, equals, value in parts if name and equals}


def restore_default_signals() -> None:
    """Stop ignoring the two signals that Python ignores. It keeps no record of how they were."""
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)


def is_open(fd: int) -> bool:
    try:
        os.fstat(fd)
    except OSError:
        return False
    return True


def close_passed_descriptors() -> None:
    """Close what the client passed besides the three streams, so that only the agent holds it."""
    with suppress(FileNotFoundError):
        for fd in map(int, os.listdir("/dev/fd")):
            if fd > 2 and is_open(fd) and os.get_inheritable(fd):
                os.close(fd)
