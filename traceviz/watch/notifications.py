"""The operating system's word that a file has changed. It is a hint to look sooner, never more.

Notifications do not cross network file systems, and end when the folder is deleted, so
everything that they announce is also found by polling.
"""

import asyncio
import logging
import os
from collections.abc import Callable
from pathlib import Path

import watchfiles

_log = logging.getLogger("traceviz")

_GATHER_MS = 10
_LONGEST_GATHER_MS = 50
_CHECK_FOLDER_MS = 500


async def notify_changes(folder: Path, recursive: bool, tell: Callable[[set[str]], None]) -> None:
    """Call `tell` with changed paths until cancelled, whether or not the folder exists yet."""
    while True:
        if (identity := _identity(folder)) is None:
            await asyncio.sleep(_CHECK_FOLDER_MS / 1000)
            continue
        try:
            async for changes in watchfiles.awatch(
                folder,
                watch_filter=None,
                step=_GATHER_MS,
                debounce=_LONGEST_GATHER_MS,
                rust_timeout=_CHECK_FOLDER_MS,
                yield_on_timeout=True,
                force_polling=False,
                recursive=recursive,
                ignore_permission_denied=True,
            ):
                paths = {path for _, path in changes}
                if paths:
                    tell(paths)
                # A folder made anew can get the old one's inode, so its own event counts too.
                if _identity(folder) != identity or str(folder) in paths:
                    break
        except Exception as error:
            if _identity(folder) == identity:
                _log.warning("%s: no change notifications (%s); polling instead", folder, error)
                return


def _identity(folder: Path) -> int | None:
    try:
        return os.stat(folder).st_ino
    except OSError:
        return None
