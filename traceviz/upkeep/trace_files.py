"""Lists the traces in a folder, with their size and age."""

from pathlib import Path
from typing import NamedTuple

from traceviz.digests.digest import Digest
from traceviz.live.digested_run import DigestedRun
from traceviz.live.run_list import RunList
from traceviz.sources.signature import Signature


class TraceFile(NamedTuple):
    """A trace on disk, and the digest of its content."""

    issue_id: str
    path: Path
    digest: Digest
    # The file as the digest knows it. None if it could not be examined.
    signature: Signature | None

    @property
    def size(self) -> int:
        return self.signature.size if self.signature else 0

    @property
    def touched_ms(self) -> int:
        """The later of its lines' time and its file's, so a fresh import of an old run is new."""
        return max(self.digest.last_line_ms or 0, self.digest.modified_ms)


def trace_files_in(library: RunList[DigestedRun]) -> list[TraceFile]:
    """Return the traces, oldest first, without any that came or went during the reading."""
    traces = [
        TraceFile(trace.issue_id, Path(trace.path), trace.digest, trace.signature)
        for trace in library.runs.values()
        if trace.digest is not None
    ]
    return sorted(traces, key=lambda it: (it.touched_ms, it.digest.active_ms, it.issue_id))


def size_text(size: float) -> str:
    """Format a size, such as `812 B` or `1.5 GiB`."""
    for power, unit in ((4, "TiB"), (3, "GiB"), (2, "MiB"), (1, "KiB")):
        if size >= 1024**power:
            return f"{size / 1024**power:,.1f}".removesuffix(".0") + f" {unit}"
    return f"{size:,.0f} B"
