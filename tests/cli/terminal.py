"""The real command, on a pseudo-terminal."""

import os
import select
import subprocess
from contextlib import contextmanager, suppress

import pytest

from tests.support.places import TRACEVIZ
from tests.support.processes import PATIENCE_S, eventually

termios = pytest.importorskip("termios")


class Terminal:
    def __init__(self, descriptor, process):
        self._descriptor = descriptor
        self.process = process
        self._data = b""

    def read(self):
        """All that has been written so far."""
        with suppress(OSError):  # The other end has closed.
            while select.select([self._descriptor], [], [], 0)[0]:
                if not (data := os.read(self._descriptor, 65536)):
                    break
                self._data += data
        return self._data.decode(errors="replace").replace("\r\n", "\n")

    def wait_for(self, text):
        eventually(lambda: text in self.read())

    def type(self, keys):
        os.write(self._descriptor, keys.encode())

    def finish(self):
        eventually(lambda: (self.read(), self.process.poll())[1] is not None)
        assert self.process.returncode == 0, self.read()
        return self.read()


@contextmanager
def on_terminal(*arguments, columns=80, stderr=None, **variables):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    inherited = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "NO_COLOR")}
    process = subprocess.Popen(
        [*TRACEVIZ, *map(str, arguments)],
        stdin=theirs,
        stdout=theirs,
        stderr=stderr or theirs,
        env=inherited | {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"} | variables,
        start_new_session=True,
    )
    os.close(theirs)
    try:
        yield Terminal(ours, process)
    finally:
        process.kill()
        process.wait(PATIENCE_S)
        os.close(ours)
