"""A transcript's subagent files, fed to its parser as their calls become known.

The disk is touched only by `look` and `Member.read`, so a server can run those in a
thread and everything else in its event loop.
"""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

from traceviz.errors import SourceError
from traceviz.formats.transcript import TranscriptDecoder
from traceviz.formats.updates import Notice
from traceviz.splitting import BATCH_BYTES
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.parser import FILE_SPAN, Parser
from traceviz.timeline.stream import Stream
from traceviz.transcripts.children import ChildFile, call_named_by, find_children
from traceviz.transcripts.heads import identity_of
from traceviz.watch.signature import Replaced, signature_of
from traceviz.watch.source import ByteStore, open_source

# A subagent's file can appear a moment before its call is written to the parent's.
_CALL_LAGS = timedelta(seconds=10)
_FINGERPRINT_BYTES = 256


class Member:
    def __init__(self, number: int, file: ChildFile) -> None:
        self.number = number
        self.file = file
        self.call_id: str | None = None
        self.stream: Stream | None = None
        self.position = 0
        self.size = file.signature.size
        self.error: str | None = None
        self._last = b""
        self._copy: ByteStore | None = None

    @property
    def name(self) -> str:
        return os.path.basename(self.file.path)

    def read(self, start: int, stop: int) -> bytes:
        """No file stays open, since a session can have hundreds of subagents."""
        try:
            if self.file.path.endswith(".jsonl"):
                with open(self.file.path, "rb", opener=_without_links) as file:
                    file.seek(start)
                    return file.read(stop - start)
            if self._copy is None:
                source = open_source(self.file.path)
                self._copy, self.error = source.store, source.damage
                self.size = os.fstat(self._copy.fileno()).st_size
            return self._copy.read(start, stop)
        except (OSError, SourceError) as error:
            self.error = str(error)
            return b""

    def read_on(self) -> bytes:
        """The next bytes. Raises `Replaced` if those before them are not what was read."""
        last = self._last
        data = self.read(self.position - len(last), self.position + BATCH_BYTES)
        if data and not data.startswith(last):
            raise Replaced
        self._last = data[-_FINGERPRINT_BYTES:] or last
        return data[len(last) :]


def _without_links(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0))


class Family:
    """`path` is the session's own file, if it has one. A trace has no family, which is no error."""

    def __init__(self, path: Path | None, parser: Parser) -> None:
        self.members: list[Member] = []
        self.is_transcript = False
        self._path = path and path.absolute()
        self._parser = parser
        self._kin = parser.stream.kin

    def look(self) -> None:
        """Find new files and new bytes. Raises `Replaced` if bytes that were read are gone.

        Look once before feeding the session's own file, too: it may hold copies of a subagent's
        work, which count only if that subagent has no file.
        """
        signature = self._path and signature_of(self._path, follow_symlinks=True)
        identity = signature and identity_of(str(self._path), signature)
        if not (self._path and identity and identity.is_transcript):
            return
        self.is_transcript = True
        self._kin.is_subagent = identity.head.parent_id is not None
        ids = {identity.head.id, *self._kin.ids} - {""}
        files = find_children(identity.format, self._path, ids)
        found: dict[str, ChildFile] = {}
        for file in {file.path: file for file in files}.values():
            while file.head.id in found:  # Two workflows can each have a subagent of one name.
                file = file._replace(head=file.head._replace(id=f"{file.head.id}+"))
            found[file.head.id] = file
        for member in self.members:
            was, now = member.file, found.pop(member.file.head.id, None)
            if (
                not now
                or now.signature.inode != was.signature.inode
                or now.signature.size < was.signature.size
            ):
                raise Replaced
            if now.signature != was.signature:
                member.file, member.size = now, now.signature.size
        for file in sorted(found.values(), key=_in_order_of_start):
            self.members.append(Member(len(self.members) + 1, file))
            self._kin.with_files.add(file.head.id)
        for member in self.members:
            if member.stream is None:
                member.call_id = call_named_by(member.file)

    def next_behind(self, *, live: bool) -> Member | None:
        """A file that has more to feed. While `live`, one whose call may yet come waits."""
        if not isinstance(self._parser.decoder, TranscriptDecoder):
            return None
        waiting = []
        for member in self.members:
            if member.stream is None:
                head = member.file.head
                if call_id := self._kin.spawns.call_of(
                    head.id, member.call_id, head.task, sure=live
                ):
                    self._attach(member, call_id)
            if member.stream is None:
                waiting.append(member)
            elif member.position < member.size:
                return member
        for member in waiting:
            if not (live and self._may_get_a_call(member)):
                self._set_aside(member)
                return member
        return None

    def feed(self, member: Member, data: bytes, *, live: bool) -> None:
        assert member.stream is not None
        member.stream.feed(data)
        member.position += len(data)
        if data and member.position < member.size:
            return
        member.size = member.position
        if live:
            member.stream.settle()
        else:
            member.stream.finish()
        if member.error:
            self._parser.report(member.stream.unfinished_line or 1, member.error, member.name)
            member.error = None

    def feed_all(self, *, live: bool) -> None:
        self.look()
        while member := self.next_behind(live=live):
            self.feed(member, member.read_on(), live=live)
            self._parser.take_changed()

    def bodies(self, own: ByteStore) -> Bodies:
        """Reads events' bodies from the session's own file and its subagents' alike."""

        def read(start: int, stop: int) -> bytes:
            number, offset = divmod(start, FILE_SPAN)
            file = self.members[number - 1] if number else own
            return file.read(offset, offset + stop - start)

        assert self._parser.decoder is not None
        return Bodies(read, type(self._parser.decoder))

    def _attach(self, member: Member, parent: str) -> None:
        decoder = self._parser.decoder
        assert isinstance(decoder, TranscriptDecoder)
        member.stream = self._parser.child(member.number, member.name, decoder.for_child(parent))

    def _may_get_a_call(self, member: Member) -> bool:
        began = member.file.head.time
        is_new = began is not None and abs(datetime.now(UTC) - began) < _CALL_LAGS
        has_turn = self._parser.timeline.turns.count > 0
        return is_new or not has_turn or bool(self._kin.spawns.open_calls)

    def _set_aside(self, member: Member) -> None:
        """No call started it, as with Claude Code's warm-up agents, so it gets a row of its own."""
        head, start = member.file.head, member.number * FILE_SPAN
        at = start, start, head.time, self._kin.session
        self._parser.apply(
            [Notice(*at, "subagent", head.label or member.name, head.id, aside=True)]
        )
        self._attach(member, head.id)


def _in_order_of_start(file: ChildFile) -> tuple[float, str]:
    return file.head.time.timestamp() if file.head.time else 0, file.path
