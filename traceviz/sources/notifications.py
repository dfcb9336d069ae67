"""The operating system's word that a file has changed. It is a hint to look sooner, never more.

Notifications do not cross network file systems, and end when the folder is deleted, so
everything that they announce is also found by polling. On Linux each folder below costs one
inotify watch, even behind a symbolic link.
"""

import asyncio
import logging
import os
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from pathlib import Path

import watchfiles
from watchfiles import Change

_log = logging.getLogger("traceviz")

_GATHER_MS = 10
_LONGEST_GATHER_MS = 50
_CHECK_FOLDER_MS = 500
# One event for a file whose name is not UTF-8 ends a watch, and the next watch works. A failure
# that repeats at once, as for such a folder or at the limit of inotify watches, is there to stay.
_ATTEMPTS = 3
# Setting a watch on thousands of folders holds the interpreter, so the first page goes before it.
_CROWDED, _CROWDED_WAIT_S = 1000, 3

_Changes = set[tuple[Change, str]]


async def notify_changes(folder: Path, recursive: bool, tell: Callable[[set[str]], None]) -> None:
    """Call `tell` with changed paths until cancelled, whether or not the folder exists yet.

    Each new watch also tells the folder itself, for whatever changed before it was set.
    """
    with suppress(OSError):
        if recursive and len(os.listdir(folder)) > _CROWDED:
            await asyncio.sleep(_CROWDED_WAIT_S)
    failures = 0
    while True:
        if (identity := _identity(folder)) is not None:
            try:
                async with aclosing(_changes(folder, recursive)) as batches:
                    unwatched = {str(folder)}
                    async for changes in batches:
                        failures = 0
                        if changes or unwatched:
                            tell({path for _, path in changes} | unwatched)
                            unwatched = set()
                        # A folder made anew can get the old one's inode, so its event counts too.
                        if _identity(folder) != identity or _is_replaced(folder, changes):
                            break
                continue
            except Exception as error:
                failures += _identity(folder) == identity
                if failures == _ATTEMPTS:
                    cause = _first_cause(error)
                    _log.warning("%s: no change notifications (%s); polling instead", folder, cause)
                    return
        await asyncio.sleep(_CHECK_FOLDER_MS / 1000)


def _changes(folder: Path, recursive: bool) -> AsyncGenerator[_Changes, None]:
    """Yield sets of changes, and an empty one when it is time to look at the folder itself."""
    return watchfiles.awatch(
        folder,
        watch_filter=None,
        step=_GATHER_MS,
        debounce=_LONGEST_GATHER_MS,
        rust_timeout=_CHECK_FOLDER_MS,
        yield_on_timeout=True,
        force_polling=False,  # We poll already, whatever WATCHFILES_FORCE_POLLING says.
        recursive=recursive,
        ignore_permission_denied=True,
    )


def _is_replaced(folder: Path, changes: _Changes) -> bool:
    return not changes.isdisjoint({(Change.added, str(folder)), (Change.deleted, str(folder))})


def _first_cause(error: BaseException) -> BaseException:
    """Return the error inside the exception group that watchfiles raises."""
    return _first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _identity(folder: Path) -> int | None:
    try:
        return os.stat(folder).st_ino
    except OSError:
        return None
