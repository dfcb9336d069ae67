"""Chooses the traces that `prune` deletes, and deletes them. Whatever is in doubt stays."""

import os
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from traceviz.agents.json_lines import BadLine, load_object
from traceviz.agents.registry import transcript_agents
from traceviz.capture import locking
from traceviz.capture.envelope import LINE_KEYS
from traceviz.capture.files import remove_trace
from traceviz.capture.paths import TRACE_FILE, InvalidIssueId, encode_issue_id
from traceviz.limits import MAX_LINE_BYTES
from traceviz.sources.signature import signature_of
from traceviz.timeline.liveness import STALE_AFTER
from traceviz.upkeep.trace_files import TraceFile

_LINES_TRIED = 20


class PrunePlan(NamedTuple):
    """The traces to delete, oldest first, and those that a rule protects, with the reason."""

    to_delete: list[TraceFile]
    kept: list[tuple[TraceFile, str]]
    # Of all our own traces, running or not.
    total_bytes: int


def is_trace_path(path: Path, folder: Path) -> bool:
    """Tell whether a writer given this folder could have made the file."""
    if path.name != TRACE_FILE or path.parent.parent != folder:
        return False
    try:
        return encode_issue_id(unquote(path.parent.name)) == path.parent.name
    except InvalidIssueId:
        return False


def make_plan(
    traces: list[TraceFile], now_ms: int, older_than_s: float | None, max_bytes: float | None
) -> PrunePlan:
    """Choose among `traces`, given oldest first. One goes if either limit asks for it."""
    to_delete, kept = [], []
    total = left = sum(trace.size for trace in traces if _is_ours(trace))
    for trace in traces:
        is_old = older_than_s is not None and now_ms - trace.touched_ms > older_than_s * 1000
        if not (is_old or (max_bytes is not None and left > max_bytes)):
            continue
        if not _is_ours(trace):
            kept.append((trace, trace.digest.error or "not in the trace format"))
        elif _may_be_running(trace, now_ms):
            kept.append((trace, "running"))
        else:
            to_delete.append(trace)
            left -= trace.size
    return PrunePlan(to_delete, kept, total)


def _is_ours(trace: TraceFile) -> bool:
    """Tell whether one of our writers made it: each writes all nine keys of a line."""
    if trace.digest.stats.format != "trace" or trace.digest.error:
        return False
    with suppress(OSError), open(trace.path, "rb") as file:
        for _ in range(_LINES_TRIED):
            with suppress(BadLine):
                if load_object(file.readline(MAX_LINE_BYTES)).keys() >= LINE_KEYS - {"traceviz"}:
                    return True
    return False


def _may_be_running(trace: TraceFile, now_ms: int) -> bool:
    stats = trace.digest.stats
    if stats.status == "idle":
        # It may be about to start a turn. Or its writer's clock is behind, and it only looks stale.
        return now_ms - trace.touched_ms <= STALE_AFTER.total_seconds() * 1000
    return stats.status == "running" or stats.running_tool_calls > 0


def delete(trace: TraceFile) -> str | None:
    """Delete a trace, or return the reason for sparing it. It may raise `OSError`."""
    with suppress(FileNotFoundError), ExitStack() as opened:
        if sys.platform != "win32":  # Windows refuses to delete a file that a writer has open.
            fd = os.open(trace.path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            opened.callback(os.close, fd)
            if not locking.try_lock(fd):
                return "being written"
        if signature_of(trace.path, follow_symlinks=False) != trace.signature:
            return "changed since it was read"
        remove_trace(trace.path)
    return None


class AgentFolders:
    """Agents' own folders, known by inode so that no link, mount or letter case hides one."""

    def __init__(self) -> None:
        # The defaults count even when a variable is set: another shell may not set it.
        places = []
        for agent in transcript_agents():
            for home in (os.environ.get(agent.home_variable or ""), *agent.default_homes):
                # A transcripts' folder can be a link to another disk.
                below = ("", *agent.run_folders) if home else ()
                places += [Path(os.path.expanduser(home or ""), name) for name in below]
            places += agent.folders()
        # An agent's variable or default can stand for a folder that is the user's own.
        self._inodes = set(map(_inode, places)) - {None, _inode(Path.home())}

    def contains(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return any(_inode(place) in self._inodes for place in (real, *real.parents))


def _inode(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None
