"""Which traces `prune` would delete. Whatever is in doubt stays."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from traceviz.agents.json_lines import BadLine, load_object
from traceviz.capture.envelope import LINE_KEYS
from traceviz.capture.paths import TRACE_FILE, InvalidIssueId, encode_issue_id
from traceviz.limits import MAX_LINE_BYTES
from traceviz.timeline.liveness import STALE_AFTER
from traceviz.upkeep.stored import Stored

_LINES_TRIED = 20


class Plan(NamedTuple):
    # Oldest first.
    going: list[Stored]
    # Those that a rule protects, each with the reason.
    kept: list[tuple[Stored, str]]
    # Of all our own traces, running or not.
    total_bytes: int


def is_placed_as_ours(path: Path, folder: Path) -> bool:
    """Whether a writer given this folder could have made the file."""
    if path.name != TRACE_FILE or path.parent.parent != folder:
        return False
    try:
        return encode_issue_id(unquote(path.parent.name)) == path.parent.name
    except InvalidIssueId:
        return False


def make_plan(
    traces: list[Stored], now_ms: int, older_than_s: float | None, max_bytes: float | None
) -> Plan:
    """The traces come oldest first. One goes if either limit asks for it."""
    going, kept = [], []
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
            going.append(trace)
            left -= trace.size
    return Plan(going, kept, total)


def _is_ours(trace: Stored) -> bool:
    """A reader is lenient about the keys of a line, but every writer writes all nine."""
    if trace.digest.stats.format != "trace" or trace.digest.error:
        return False
    with suppress(OSError), open(trace.path, "rb") as file:
        for _ in range(_LINES_TRIED):
            with suppress(BadLine):
                if load_object(file.readline(MAX_LINE_BYTES)).keys() >= LINE_KEYS - {"traceviz"}:
                    return True
    return False


def _may_be_running(trace: Stored, now_ms: int) -> bool:
    stats = trace.digest.stats
    if stats.status == "idle":
        # It may be about to start a turn. Or its writer's clock is behind, and it only looks stale.
        return now_ms - trace.touched_ms <= STALE_AFTER.total_seconds() * 1000
    return stats.status == "running" or stats.running_tool_calls > 0
