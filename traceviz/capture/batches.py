"""Writing batches, and marking in each trace the places where updates are missing.

A count that cannot be written stays owed, and goes ahead of the trace's next lines.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from traceviz.capture.envelope import dropped_update
from traceviz.capture.files import WriteFailed, append_lines, remove_trace, trace_path
from traceviz.capture.lines import encode_line
from traceviz.capture.losses import Losses


@dataclass(slots=True)
class Batch:
    """An issue's waiting lines, and the number of its updates that were dropped after them."""

    identifier: str
    lines: list[bytes] = field(default_factory=list)
    dropped: int = 0


class BatchWriter:
    """Used by one thread at a time."""

    def __init__(self, trace_dir: Path, losses: Losses) -> None:
        self._trace_dir = trace_dir
        self._losses = losses
        self._owed: Counter[str] = Counter()
        self._identifiers: dict[str, str] = {}

    @property
    def owes_notices(self) -> bool:
        return bool(self._owed)

    def write(self, issue_id: str, batch: Batch) -> None:
        self._write_notice(issue_id)
        missing = batch.dropped + self._append(issue_id, batch.lines)
        if missing:
            self._owed[issue_id] += missing
            self._identifiers[issue_id] = batch.identifier
            self._write_notice(issue_id)

    def write_notices(self) -> None:
        for issue_id in list(self._owed):
            self._write_notice(issue_id)

    def remove(self, issue_id: str) -> None:
        remove_trace(trace_path(self._trace_dir, issue_id))
        self._settle(issue_id)

    def _append(self, issue_id: str, lines: list[bytes]) -> int:
        """Returns the number of lines that were not written."""
        try:
            if lines:
                append_lines(trace_path(self._trace_dir, issue_id), lines)
        except Exception as error:  # Whatever it is, the other traces must still be written.
            unwritten = len(lines) - (error.written if isinstance(error, WriteFailed) else 0)
            if unwritten:
                self._losses.add(issue_id, unwritten, error)
            return unwritten
        return 0

    def _write_notice(self, issue_id: str) -> None:
        if issue_id not in self._owed:
            return
        notice = dropped_update(self._owed[issue_id])
        with suppress(Exception):  # The loss was reported when it happened.
            line = encode_line(issue_id, self._identifiers[issue_id], notice, None)
            try:
                append_lines(trace_path(self._trace_dir, issue_id), [line])
            except WriteFailed as failure:
                if not failure.written:
                    return
            self._settle(issue_id)

    def _settle(self, issue_id: str) -> None:
        self._owed.pop(issue_id, None)
        self._identifiers.pop(issue_id, None)
