"""Telling, without reading it, whether a file has changed."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

# Between a store's path and the id of a session in it.
SESSION_MARK = "#"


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
    """Return the signature of a regular file or of a session in a store, or else None."""
    try:
        status = os.stat(path, follow_symlinks=follow_symlinks)
    except (FileNotFoundError, NotADirectoryError):
        if SESSION_MARK not in os.path.basename(path):
            return None
        from traceviz.sources.stores import signature_in_store  # It imports this module.

        return signature_in_store(str(path))
    return Signature.of(status) if stat.S_ISREG(status.st_mode) else None


def on_disk(path: str) -> str:
    """Return the path itself, or for a session in a store, the store's."""
    is_stored = SESSION_MARK in os.path.basename(path) and not os.path.lexists(path)
    return path.rpartition(SESSION_MARK)[0] if is_stored else path
