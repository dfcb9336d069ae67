"""One run's import. It can be killed at any moment, and repeated, and no line is lost or doubled.

The transcript is always decoded from its start, since what a line means depends on those before
it. Only the lines past the marks in the trace are written.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

from traceviz.agents.trace.encoder import Line, by_source_line, lines_of
from traceviz.capture.envelope import dropped_update
from traceviz.capture.files import append_lines
from traceviz.capture.lines import UnwritableUpdate, encode_line
from traceviz.errors import TracevizError
from traceviz.importing.checkpoints import recover_checkpoints
from traceviz.model.updates import Update
from traceviz.redaction.redactor import Redactor
from traceviz.run import Run
from traceviz.sources.signature import Replaced, signature_of
from traceviz.sources.source import Source
from traceviz.sources.tail import SourceTail
from traceviz.timeline.keep import Keep
from traceviz.timeline.parser import FILE_SPAN

_TIME_PRECISION = timedelta(milliseconds=1)


class SourceChanged(TracevizError):
    def __init__(self, source: Source, trace: Path) -> None:
        super().__init__(
            f"{source.name} no longer holds what was imported into {trace}; "
            "import it under another --issue"
        )


class Importer:
    def __init__(
        self, source: Source, run_id: str, issue_id: str, trace: Path, redactor: Redactor | None
    ) -> None:
        self.written = self.dropped = 0
        self.run = Run(SourceTail(source), Keep.SUMMARY, listener=self._write_updates)
        self._run_id = run_id
        self._issue_id = issue_id
        self._trace = trace
        self._redactor = redactor
        # The checkpoints that reading has yet to reach. Until then, a file's lines are skipped.
        self._ahead, parents = recover_checkpoints(trace)
        if self._ahead and run_id not in self._ahead:
            raise TracevizError(f"{trace} holds another run; choose another --issue")
        self._last_seen = signature_of(trace, follow_symlinks=False)
        self.run.parser.stream.shared.begun_from_copies = parents.get(run_id, set())

    def catch_up(self, *, live: bool, progress: Callable[[int], None] = lambda _: None) -> None:
        """Write whatever is new. A line that is still being written is left for next time."""
        reported = self.run.tail.position

        def report() -> None:
            nonlocal reported
            progress(self.run.tail.position - reported)
            reported = self.run.tail.position

        try:
            self.run.read(wait_for_calls=live, on_piece=report)
            if self._run_id in self._ahead or not self.run.tail.is_intact():
                raise Replaced
        except Replaced:
            raise SourceChanged(self.run.source, self._trace) from None

    def _append(self, lines: list[bytes]) -> None:
        """A trace that has lost its start would be taken for whole by every later import."""
        was, now = self._last_seen, signature_of(self._trace, follow_symlinks=False)
        if was and not (now and now.inode == was.inode and now.size >= was.size):
            raise TracevizError(f"{self._trace} was moved, deleted or cut short; import it again")
        append_lines(self._trace, lines)
        self._last_seen = signature_of(self._trace, follow_symlinks=False) or was
        self.written += len(lines)

    def _write_updates(self, updates: list[Update]) -> None:
        encoded = []
        for start, own in by_source_line(updates):
            number, position = divmod(start, FILE_SPAN)
            file = self.run.subagent_files[number - 1].head.id if number else self._run_id
            if number and self._run_id in self._ahead:
                raise Replaced
            if own[0].stop == start:  # A subagent's own row, which comes before its first line.
                position = -1
            for count, line in enumerate(lines_of(own, file)):
                if file in self._ahead:
                    self._skip_imported(file, (position, count), line)
                else:
                    line["traceviz"]["source"] = [file, position, count]
                    encoded.append(self._encode(line))
        if encoded:
            self._append(encoded)

    def _skip_imported(self, file: str, place: tuple[int, int], line: Line) -> None:
        """The marked line must come again, at its place and time, or this is another transcript."""
        checkpoint, time = self._ahead[file], line["timestamp"]
        if isinstance(time, str):
            time = datetime.fromisoformat(time)
        if place < checkpoint.place:
            return
        apart = abs(time - checkpoint.time) if time and checkpoint.time else timedelta()
        if place > checkpoint.place or apart >= _TIME_PRECISION:
            raise Replaced
        del self._ahead[file]

    def _encode(self, line: Line) -> bytes:
        names = self._issue_id, self._issue_id
        try:
            return encode_line(*names, line, self._redactor)
        except UnwritableUpdate:
            self.dropped += 1
            source = line["traceviz"]["source"]
            kept = {"timestamp": line["timestamp"], "traceviz": {"source": source}}
            return encode_line(*names, dropped_update(1) | kept, None)
