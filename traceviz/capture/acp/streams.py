"""Makes the agent's three streams, each as like the client's as a copied stream can be."""

import os
import stat
import sys
from dataclasses import dataclass

from traceviz.capture.acp.frames import Stream


@dataclass(frozen=True)
class Streams:
    """The agent's stdin, stdout and stderr, and our end of each one that is copied."""

    agents: tuple[int, int, int]
    ours: dict[Stream, int]

    def close_agents(self) -> None:
        for fd in set(self.agents) - {0}:
            os.close(fd)

    def close_ours(self) -> None:
        for fd in self.ours.values():
            os.close(fd)


def open_streams() -> Streams:
    ours: dict[Stream, int] = {}
    stdin = 0  # What a person types is no client's message, and stays with the terminal.
    if not is_terminal(0):
        stdin, ours[Stream.CLIENT] = os.pipe()
    ours[Stream.AGENT], stdout = _output_like(1)
    stderr = stdout
    if not _outputs_are_joined():
        ours[Stream.STDERR], stderr = _output_like(2)
    return Streams((stdin, stdout, stderr), ours)


def is_terminal(fd: int) -> bool:
    return sys.platform != "win32" and os.isatty(fd)


def _outputs_are_joined() -> bool:
    """Tell whether stderr goes where stdout does, so that their order matters."""
    status = os.fstat(1)
    is_discarded = stat.S_ISCHR(status.st_mode) and not os.isatty(1)
    return bool(status.st_ino) and os.path.sameopenfile(1, 2) and not is_discarded


def _output_like(fd: int) -> tuple[int, int]:
    """Return the reading and writing ends of a pipe, or of a terminal if `fd` is one."""
    if sys.platform == "win32" or not os.isatty(fd):
        return os.pipe()
    import termios
    import tty

    reader, writer = os.openpty()
    tty.setraw(writer)  # The real terminal translates the newlines.
    termios.tcsetwinsize(writer, termios.tcgetwinsize(fd))
    return reader, writer
