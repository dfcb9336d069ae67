"""Runs the command of `serve --on-alert` for each wait, loop and silence."""

import asyncio
import logging
import os
import signal
import sys
from contextlib import suppress

import msgspec

from traceviz.fleet.fleet import Fleet

_log = logging.getLogger("traceviz")

TIMEOUT_S = 30.0
_CHECK_S = 0.25
_AT_ONCE = 4
_MAX_WAITING = 1000


class Alerts:
    """Runs the user's command once for each alert. Trace text reaches it only on its stdin."""

    def __init__(self, fleet: Fleet, command: str) -> None:
        self._fleet = fleet
        self._command = command
        # By run and kind: which wait, silence or loop was last sent.
        self._last_sent: dict[tuple[str, str], tuple[str | None, str | None]] = {}

    async def run(self) -> None:
        waiting: asyncio.Queue[bytes] = asyncio.Queue(_MAX_WAITING)
        async with asyncio.TaskGroup() as tasks:
            for _ in range(_AT_ONCE):
                tasks.create_task(self._work(waiting))
            while True:
                self._queue_new(waiting)
                await asyncio.sleep(_CHECK_S)

    def _queue_new(self, waiting: asyncio.Queue[bytes]) -> None:
        """Queue the alerts that were not sent yet. One that finds the queue full comes later."""
        snapshot = self._fleet.snapshot()
        for row, need in snapshot.alerts:
            # A wait that a copy recorded gets its event only once the listed run has the call.
            which = need.since, None if need.kind == "waiting" and need.since else need.event_id
            key = row.issue_id, need.kind
            # It may have been sent for a copy, while that was the listed run.
            if any(self._last_sent.get((copy, need.kind)) == which for copy in row.copies):
                self._last_sent[key] = which
            if self._last_sent.get(key) != which and not waiting.full():
                self._last_sent[key] = which
                about = msgspec.to_builtins(row) | {"attention": need}
                del about["ageMs"]
                alert = about | msgspec.to_builtins(need) | {"generatedAt": snapshot.generated_at}
                waiting.put_nowait(msgspec.json.encode(alert) + b"\n")
        if len(self._last_sent) > 3 * len(traces := self._fleet.library.runs):
            self._last_sent = {key: it for key, it in self._last_sent.items() if key[0] in traces}

    async def _work(self, waiting: asyncio.Queue[bytes]) -> None:
        while True:
            try:
                if status := await self._run_command(await waiting.get()):
                    _log.warning("the --on-alert command exited with %d", status)
            except TimeoutError:
                _log.warning("the --on-alert command was ended after %d s", TIMEOUT_S)
            except OSError as error:
                _log.warning("the --on-alert command could not be run: %s", error)

    async def _run_command(self, alert: bytes) -> int | None:
        # The server's own stdout holds only its link.
        process = await asyncio.create_subprocess_shell(
            self._command, stdin=asyncio.subprocess.PIPE, stdout=2, start_new_session=True
        )
        try:
            async with asyncio.timeout(TIMEOUT_S):
                await process.communicate(alert)
        finally:
            if process.returncode is None:
                _kill(process)
                await process.wait()
        return process.returncode


def _kill(process: asyncio.subprocess.Process) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
