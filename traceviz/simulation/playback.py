"""Writes a script to a trace of its own: at once with simulated times, or live."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import count, takewhile

from msgspec.structs import replace

from traceviz.capture.emitter import TraceEmitter
from traceviz.capture.files import make_private_folder
from traceviz.errors import TracevizError
from traceviz.simulation.script import TimedUpdate, ending

PREFIX = "simulated-"
# Live, a wait shrinks to this share of itself, within these bounds.
_LIVE_SHARE = 0.1
_LIVE_WAIT_S = 0.05, 0.7
# Time for the browser to open.
_LEAD_S = 1.5


def claim_issue(emitter: TraceEmitter, name: str) -> str:
    """Reserve an unused issue id by making its folder, which is safe between processes."""
    base = issue_id = PREFIX + name.removeprefix(PREFIX)
    numbers = count(2)
    trace_dir = emitter.trace_path(base).parents[1]
    try:
        make_private_folder(trace_dir)
        while True:
            with suppress(FileExistsError):
                emitter.trace_path(issue_id).parent.mkdir(mode=0o700)
                return issue_id
            issue_id = f"{base}-{next(numbers)}"
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise TracevizError(f"cannot write in {trace_dir}: {cause}; choose another --dir") from None


def write_at_once(emitter: TraceEmitter, issue_id: str, script: Sequence[TimedUpdate]) -> None:
    """Write the whole run so that it ends now, and none of its times lies in the future."""
    time = datetime.now(UTC) - timedelta(seconds=sum(wait_s for wait_s, _ in script))
    for wait_s, update in script:
        time += timedelta(seconds=wait_s)
        emitter.emit(issue_id, issue_id, replace(update, timestamp=time))
    emitter.drain()


@contextmanager
def playing(emitter: TraceEmitter, issue_id: str, script: Sequence[TimedUpdate]) -> Iterator[None]:
    """Play in the background, with real times. The trace exists from the start."""
    stopped = threading.Event()
    opening = list(takewhile(lambda timed: not timed[0], script))

    def play() -> None:
        shortest, longest = _LIVE_WAIT_S
        stopped.wait(_LEAD_S)
        for wait_s, update in script[len(opening) :]:
            if stopped.wait(min(max(wait_s * _LIVE_SHARE, shortest), longest)):
                # Otherwise the run would be listed as running for hours.
                emitter.emit(issue_id, issue_id, ending("turn_cancelled", "cancelled"))
                return
            emitter.emit(issue_id, issue_id, update)

    for _, update in opening:
        emitter.emit(issue_id, issue_id, update)
    emitter.drain()
    player = threading.Thread(target=play, daemon=True)
    player.start()
    try:
        yield
    finally:
        stopped.set()
        player.join()
