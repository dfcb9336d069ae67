"""Writes a file so that a reader finds all of the old one, or all of the new."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_write(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path` on success. Links and modes stay; a new file is private."""
    target = Path(os.path.realpath(path))
    descriptor, draft = tempfile.mkstemp(prefix=".traceviz-", dir=target.parent)
    try:
        with open(descriptor, "wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(descriptor)
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        os.replace(draft, target)
    finally:
        Path(draft).unlink(missing_ok=True)
