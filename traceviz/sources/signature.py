"""Telling, without reading it, whether a file has changed."""

import os
import stat
from pathlib import Path
from typing import NamedTuple


class Signature(NamedTuple):
    """What changes whenever a file does."""

    inode: int
    size: int
    modified_ns: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Signature":
        return cls(status.st_ino, status.st_size, status.st_mtime_ns)


class Replaced(Exception):
    """A file was truncated, rewritten or replaced, so reading must start over."""


def signature_of(path: str | Path, *, follow_symlinks: bool) -> Signature | None:
    """Return the signature of a regular file, or else None."""
    try:
        status = os.stat(path, follow_symlinks=follow_symlinks)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return Signature.of(status) if stat.S_ISREG(status.st_mode) else None
