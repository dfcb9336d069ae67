"""Appends to a trace file, and removes one, synchronously.

Lines land whole and start on a line of their own. No symbolic link below the trace folder is
followed, what is created is private, and no descriptor outlives a call.

Nothing calls `fsync`, so a power cut can lose what the system had not yet written (on Linux, about
30 seconds), and can leave a torn line or zero bytes at the end.
"""

import errno
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from traceviz.capture.locking import locked
from traceviz.capture.paths import TRACE_FILE, encode_issue_id
from traceviz.errors import TracevizError

_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
_APPEND = os.O_RDWR | os.O_APPEND | os.O_CREAT | _NO_FOLLOW | getattr(os, "O_BINARY", 0)
_FOLDER = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0) | _NO_FOLLOW
_CAN_HOLD_FOLDERS = os.open in os.supports_dir_fd


class WriteFailed(TracevizError, OSError):
    """A trace could not be changed. Of the lines to append, the first `written` are in it."""

    written = 0


def trace_path(trace_dir: Path, issue_id: str) -> Path:
    return trace_dir / encode_issue_id(issue_id) / TRACE_FILE


def append_lines(path: Path, lines: Sequence[bytes]) -> None:
    """Append lines, given without newlines, to the trace at a `trace_path`."""
    sent = 0
    try:
        with _locked_trace(path) as fd:
            lead = [b""] if _ends_mid_line(fd) else []
            data = memoryview(b"\n".join([*lead, *lines, b""]))
            while sent < len(data):
                sent += os.write(fd, data[sent:])
    except OSError as error:
        failure = _failure("write", path, error)
        if sent:
            # A line that lacks only its newline is whole: the next append supplies that.
            failure.written = bytes(data[: sent + 1]).count(b"\n") - len(lead)
        raise failure from error


def remove_trace(path: Path) -> None:
    """Delete the trace, and its folder unless that holds something else."""
    try:
        _refuse_links(path)
        with _inside_folder(path) as (folder, name):
            os.unlink(name, dir_fd=folder)
    except FileNotFoundError:
        pass
    except OSError as error:
        raise _failure("remove", path, error) from error
    with suppress(OSError):
        path.parent.rmdir()


@contextmanager
def _locked_trace(path: Path) -> Iterator[int]:
    """Open and lock the trace. If it was pruned during the wait for the lock, start a new one."""
    for is_retry in (False, True):
        try:
            fd = _open(path)
        except FileNotFoundError:
            make_private_folder(path.parent)
            fd = _open(path)
        try:
            with locked(fd, path):
                if is_retry or os.fstat(fd).st_nlink:
                    yield fd
                    return
        finally:
            os.close(fd)


def _open(path: Path) -> int:
    with _inside_folder(path) as (folder, name):
        return os.open(name, _APPEND, 0o600, dir_fd=folder)


@contextmanager
def _inside_folder(path: Path) -> Iterator[tuple[int | None, str]]:
    """Yield a `dir_fd` and a name for the file, so its folder cannot be swapped for a link."""
    if not _CAN_HOLD_FOLDERS:
        _refuse_links(path)
        yield None, str(path)
        return
    folder = os.open(path.parent, _FOLDER)
    try:
        yield folder, path.name
    finally:
        os.close(folder)


def make_private_folder(folder: Path) -> None:
    """Create a folder and its parents, all private, which `mkdir(parents=True)` does not do."""
    for missing in [*reversed(folder.parents), folder]:
        if not missing.exists():
            missing.mkdir(0o700, exist_ok=True)


def _ends_mid_line(fd: int) -> bool:
    status = os.fstat(fd)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "it is not a regular file")
    if status.st_size == 0:
        return False
    os.lseek(fd, status.st_size - 1, os.SEEK_SET)
    return os.read(fd, 1) != b"\n"


def _link_problem(path: Path) -> str | None:
    for what, place in (("its folder", path.parent), ("it", path)):
        if os.path.islink(place):
            return f"{what} is a symbolic link, which traceviz does not follow; remove the link"
    return None


def _refuse_links(path: Path) -> None:
    if problem := _link_problem(path):
        raise OSError(errno.ELOOP, problem)


def _failure(action: str, path: Path, error: OSError) -> WriteFailed:
    failure = WriteFailed(
        f"cannot {action} {path}: {_link_problem(path) or error.strerror or error}"
    )
    failure.errno = error.errno
    return failure
