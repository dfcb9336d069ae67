"""`serve --state-file`: a small JSON file for hooks and status lines, with one writer."""

import asyncio
import logging
import os
import time
from pathlib import Path
from typing import Any, Self

import msgspec
from filelock import FileLock, Timeout

from traceviz.atomic import atomic_write
from traceviz.capture.files import make_private_folder
from traceviz.errors import TracevizError
from traceviz.fleet.fleet import Fleet, clock_ms
from traceviz.fleet.rows import Row
from traceviz.fleet.snapshot import Snapshot
from traceviz.model.times import iso_time_of

_log = logging.getLogger("traceviz")

MAX_LISTED = 20
# It is written this often even with no change, so that a reader can tell a server that has gone.
_HEARTBEAT_S = 5.0
_CHECK_S = 0.25
_TEXT_CHARS = 300


def state_of(snapshot: Snapshot) -> dict[str, Any]:
    """Return the file's content. While a run is unread a zero may be too low, so is left out."""
    if snapshot.error:
        return {"error": snapshot.error[:_TEXT_CHARS]}
    totals = snapshot.totals
    counts = msgspec.to_builtins(totals).items()
    state = {"counts": {k: n for k, n in counts if n is not None and (n or not totals.reading)}}
    listed = [_listed(it.row) for it in snapshot.select(status="attention")[:MAX_LISTED]]
    return state | ({"attention": listed} if listed or not totals.reading else {})


def _listed(row: Row) -> dict[str, str]:
    fields = {"issueId": row.issue_id, "identifier": row.identifier}
    fields |= msgspec.to_builtins(row.attention)
    return {name: value[:_TEXT_CHARS] for name, value in fields.items() if value is not None}


class StateFile:
    """Keeps the file current. Its lock is the system's, so it goes with a writer that is killed."""

    def __init__(self, fleet: Fleet, path: Path) -> None:
        self._fleet = fleet
        self._path = Path(os.path.realpath(path))
        self._lock = FileLock(f"{self._path}.lock", mode=0o600)

    def __enter__(self) -> Self:
        path = self._path
        if path.suffix == ".jsonl" or (path.exists() and not path.is_file()):
            raise TracevizError(f"{path} cannot be the state file; name a file such as state.json")
        try:
            make_private_folder(path.parent)
            self._lock.acquire(blocking=False)
            self._write(None, {})
        except Timeout:
            raise TracevizError(
                f"another server is writing {path}; stop it, or choose another --state-file"
            ) from None
        except OSError as error:
            raise TracevizError(f"cannot write {path}: {error.strerror}") from None
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    async def run(self) -> None:
        written, written_at, problem = None, 0.0, None
        while True:
            if self._fleet.library.has_scanned:
                snapshot = self._fleet.snapshot()
                state = state_of(snapshot)
                if state != written or time.monotonic() - written_at >= _HEARTBEAT_S:
                    try:
                        await asyncio.to_thread(self._write, snapshot.now_ms, state)
                        written, written_at, problem = state, time.monotonic(), None
                    except OSError as error:
                        if error.strerror != problem:
                            _log.warning("cannot write %s: %s", self._path, error.strerror)
                        problem = error.strerror
            await asyncio.sleep(_CHECK_S)

    def _write(self, now_ms: int | None, state: dict[str, Any]) -> None:
        generated_at = iso_time_of(now_ms or clock_ms())
        with atomic_write(self._path, durable=False) as file:
            file.write(msgspec.json.encode({"generatedAt": generated_at, **state}) + b"\n")
