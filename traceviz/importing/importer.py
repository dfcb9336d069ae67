"""Imports one run. It can be killed at any moment and repeated, and no line is lost or doubled.

The transcript is always decoded from its start, since what a line means depends on those before
it. Each line of the trace says where it came from, so only those past the last are written.
"""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec

from traceviz.agents.json_lines import BadLine, Time, convert, load_object
from traceviz.agents.trace.encoder import Line, VersionNumbers, by_source_line, lines_of
from traceviz.capture.codec import decode_json, encode_json
from traceviz.capture.envelope import dropped_update
from traceviz.capture.files import append_lines
from traceviz.capture.lines import UnwritableUpdate, encode_line
from traceviz.errors import SourceError, TracevizError
from traceviz.export.collect_secrets import learn_run
from traceviz.export.scrubber import SecretScrubber
from traceviz.limits import MAX_LINE_BYTES
from traceviz.model.updates import Update
from traceviz.run import Run
from traceviz.sources.signature import Replaced, signature_of
from traceviz.sources.source import Source
from traceviz.sources.tail import ConvertedTail, SourceTail
from traceviz.timeline.keep import Keep
from traceviz.timeline.parser import FILE_SPAN, NotATrace
from traceviz.timeline.redacted_edits import EditKeeper

_TIME_PRECISION = timedelta(milliseconds=1)


class Checkpoint(NamedTuple):
    """The last line that an earlier import wrote for one file of the transcript."""

    # The position of the transcript's line, and the number of this one among those made from it.
    place: tuple[int, int]
    time: Time | None


class _Extension(msgspec.Struct, rename="camel"):
    source: tuple[str, int, int] | None = None
    parent_call_id: str | None = None


class _Line(msgspec.Struct):
    timestamp: Time | None = None
    traceviz: _Extension = msgspec.field(default_factory=_Extension)


_decode = msgspec.json.Decoder(_Line).decode


def recover_checkpoints(trace: Path) -> tuple[dict[str, Checkpoint], dict[str, set[str]]]:
    """Return each transcript file's checkpoint, and the calls that its lines were nested under.

    Half a line, left by an import that was killed, is cut off the trace.
    """
    checkpoints: dict[str, Checkpoint] = {}
    parents: dict[str, set[str]] = {}
    if os.path.islink(trace) or os.path.islink(trace.parent) or not trace.is_file():
        return checkpoints, parents
    whole = 0
    with open(trace, "r+b") as file:
        for raw in (each for each in file if each.endswith(b"\n")):
            whole += len(raw)
            with suppress(BadLine):
                if (line := _read(raw)).traceviz.source is not None:
                    name, position, number = line.traceviz.source
                    checkpoints[name] = Checkpoint((position, number), line.timestamp)
                    if line.traceviz.parent_call_id:
                        parents.setdefault(name, set()).add(line.traceviz.parent_call_id)
        if whole and not checkpoints:
            raise TracevizError(f"{trace} was not made by an import; choose another --issue")
        if whole < file.tell():
            file.truncate(whole)
    return checkpoints, parents


def _read(raw: bytes) -> _Line:
    try:
        return _decode(raw)
    except (ValueError, RecursionError):
        return convert(load_object(raw), _Line)


class SourceChanged(TracevizError):
    """The transcript is no longer the one that the trace was begun from."""

    def __init__(self, source: Source, trace: Path) -> None:
        super().__init__(
            f"{source.name} no longer holds what was imported into {trace}; "
            "import it under another --issue"
        )


class Importer:
    """Appends to a trace the lines of a transcript that it does not hold yet.

    With `redact`, the whole run is read for secrets first, as for an export.
    """

    def __init__(
        self, source: Source, run_id: str, issue_id: str, trace: Path, *, redact: bool
    ) -> None:
        self.written = self.dropped = 0
        tail = ConvertedTail(source.name, source) if source.made_from else SourceTail(source)
        self.run = Run(tail, Keep.SUMMARY, listener=self._write_updates)
        self._run_id = run_id
        self._issue_id = issue_id
        self._trace = trace
        self._scrubber = SecretScrubber() if redact else None
        self._versions = VersionNumbers()
        self._edits = EditKeeper()
        # The checkpoints that reading has yet to reach. Until then, a file's lines are skipped.
        self._ahead, parents = recover_checkpoints(trace)
        if self._ahead and run_id not in self._ahead:
            raise TracevizError(f"{trace} holds another run; choose another --issue")
        self._last_seen = signature_of(trace, follow_symlinks=False)
        self.run.parser.stream.shared.begun_from_copies = parents.get(run_id, set())
        if self._scrubber:
            # Reading it again reports the fault. A run that has only begun is learned as it comes.
            with suppress(SourceError, NotATrace):
                learn_run(source, self._scrubber)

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
        """Append lines, unless the trace has lost its start, which no later import would see."""
        was, now = self._last_seen, signature_of(self._trace, follow_symlinks=False)
        if was and not (now and now.inode == was.inode and now.size >= was.size):
            raise TracevizError(f"{self._trace} was moved, deleted or cut short; import it again")
        append_lines(self._trace, lines)
        self._last_seen = signature_of(self._trace, follow_symlinks=False) or was
        self.written += len(lines)

    def _write_updates(self, updates: list[Update]) -> None:
        encoded = []
        for start, own in by_source_line(updates):
            if own[0].stop == 0:
                encoded += self._title_lines(own)
                continue
            number, position = divmod(start, FILE_SPAN)
            file = self.run.subagent_files[number - 1].head.id if number else self._run_id
            if number and self._run_id in self._ahead:
                raise Replaced
            if own[0].stop == start:  # A subagent's own row, which comes before its first line.
                position = -1
            for count, line in enumerate(lines_of(self._versions.put_in(own), file)):
                if file in self._ahead:
                    self._skip_imported(file, (position, count), line)
                else:
                    line["traceviz"]["source"] = [file, position, count]
                    encoded.append(self._encode(line))
            # Another version of traceviz may have made more lines of this one.
            if (reached := self._ahead.get(file)) and reached.place[0] == position:
                del self._ahead[file]
        if scrubber := self._scrubber:
            # These lines may have been written since the run was read for secrets.
            scrubber.calls.listen(updates)
            for data in filter(scrubber.texts.may_reveal, encoded):
                scrubber.learn(decode_json(data))
            encoded = [self._redacted(data, scrubber) for data in encoded]
        if encoded:
            self._append(encoded)

    def _title_lines(self, updates: list[Update]) -> list[bytes]:
        """Return the line for a title or project kept outside the transcript, if that is news.

        It has no position, and may be stored redacted, so its checkpoint holds its checksum.
        """
        file = f"{self._run_id}#title"
        [line] = lines_of(updates, file)
        checksum = zlib.crc32(ascii(line["traceviz"].get("title")).encode())
        stored = self._ahead.pop(file, None)
        if self._run_id in self._ahead or (stored and stored.place[0] == checksum):
            return []
        line["traceviz"]["source"] = [file, checksum, 0]
        return [self._encode(line)]

    def _skip_imported(self, file: str, place: tuple[int, int], line: Line) -> None:
        """Skip a line up to the checkpoint. That must recur exactly, or this is another run."""
        checkpoint, time = self._ahead[file], line["timestamp"]
        if isinstance(time, str):
            time = datetime.fromisoformat(time)
        # Lines made from the same record can differ in time, as a thought and its reply do.
        if place < checkpoint.place:
            return
        apart = abs(time - checkpoint.time) if time and checkpoint.time else timedelta()
        if place > checkpoint.place or apart >= _TIME_PRECISION:
            raise Replaced
        if place == checkpoint.place:
            del self._ahead[file]

    def _encode(self, line: Line) -> bytes:
        try:
            return encode_line(self._issue_id, self._issue_id, line, None)
        except UnwritableUpdate:
            return self._loss_of(line)

    def _redacted(self, data: bytes, scrubber: SecretScrubber) -> bytes:
        if not scrubber.texts.may_change(data):
            return data
        line = decode_json(data)
        data = encode_json(self._edits.mended(line, scrubber.clean(line)))
        # A placeholder can be longer than its secret.
        return data if len(data) < MAX_LINE_BYTES else self._loss_of(line)

    def _loss_of(self, line: Line) -> bytes:
        """Return the line that stands for one which cannot be stored."""
        self.dropped += 1
        kept = {"timestamp": line["timestamp"], "traceviz": {"source": line["traceviz"]["source"]}}
        return encode_line(self._issue_id, self._issue_id, dropped_update(1) | kept, None)
