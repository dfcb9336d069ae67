"""`traceviz status --watch`: the overview as a live board in the terminal."""

import logging
import os
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from traceviz.cli.board.app import Board
from traceviz.cli.output import warn
from traceviz.errors import TracevizError
from traceviz.fleet.fleet import Fleet
from traceviz.live.catalogs import Catalog
from traceviz.live.library import Library
from traceviz.text import plural

_WARNINGS_KEPT = 20


def run_board(catalog: Catalog, silent_after_s: float) -> None:
    board = Board(Fleet(Library(catalog), silent_after_s), sys.stdout.encoding)
    with _warnings_held(), _drawing_on_stdout():
        # With the mouse left to the terminal, text can be selected as usual.
        board.run(mouse=False)
    if board.return_code:
        raise TracevizError("the board failed; `traceviz status` prints the same table")


class _WarningBuffer(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.latest: deque[str] = deque(maxlen=_WARNINGS_KEPT)
        self.count = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.latest.append(record.getMessage())
        self.count += 1


@contextmanager
def _warnings_held() -> Iterator[None]:
    """Hold back warnings, and print them once the screen has been given back."""
    held = _WarningBuffer()
    logging.getLogger().addHandler(held)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(held)
        if left_out := held.count - len(held.latest):
            warn(f"{plural(left_out, 'earlier warning')} left out; `traceviz status` gives all")
        for message in held.latest:
            warn(message)


@contextmanager
def _drawing_on_stdout() -> Iterator[None]:
    """Point stderr at the terminal. Textual draws on it, and it may have been sent to a file."""
    stderr = os.dup(2)
    os.dup2(1, 2)
    try:
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
