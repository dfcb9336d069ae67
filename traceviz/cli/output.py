"""What commands write on stderr: warnings, the package's log and progress."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from traceviz.text import one_line

_QUIET_S = 1.0
# A terminal's line is redrawn. A log gets a line of its own each time, so less often.
_TERMINAL_S, _LOG_S = 0.1, 5.0


def warn(message: str) -> None:
    """Print a warning as one safe line on stderr, since it may quote a trace or a file name."""
    print(f"traceviz: {one_line(message)}", file=sys.stderr, flush=True)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


def log_to_stderr() -> None:
    logging.getLogger("traceviz").addHandler(_Handler())


@contextmanager
def progress_line() -> Iterator[Callable[[str, float], None]]:
    """Give a function that shows progress, once the work has taken long enough to wonder."""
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
