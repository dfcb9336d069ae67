"""Progress on stderr, once the work has taken long enough for someone to wonder."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_S = 1.0
# A terminal's line is redrawn. A log gets a line of its own each time, so less often.
_TERMINAL_S, _LOG_S = 0.1, 5.0


@contextmanager
def progress_line() -> Iterator[Callable[[str, float], None]]:
    is_terminal = sys.stderr.isatty()
    due, width = time.monotonic() + _QUIET_S, 0

    def show(step: str, done: float) -> None:
        nonlocal due, width
        if (now := time.monotonic()) >= due:
            due = now + (_TERMINAL_S if is_terminal else _LOG_S)
            text = f"traceviz: {step.lower()}, {done:.0%}"
            sys.stderr.write(f"\r{text:<{width}}" if is_terminal else f"{text}\n")
            sys.stderr.flush()
            width = len(text)

    try:
        yield show
    finally:
        if is_terminal and width:
            sys.stderr.write(f"\r{'':<{width}}\r")
