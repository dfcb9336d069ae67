"""What the decoders of agents' own transcripts share.

A transcript is one session. Its subagents may have files of their own, each read by a decoder
that `for_child` makes.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, Self, TypeVar

from msgspec import Struct, field

from traceviz.agents.json_lines import BAD_COUNT, BadLine, RecordReader, Skipped, load_object
from traceviz.agents.spawns import Spawns
from traceviz.model.updates import (
    At,
    Image,
    Info,
    Notice,
    Role,
    Runtime,
    SessionStarted,
    Status,
    Text,
    TurnEnded,
    TurnStarted,
    Undo,
    Unreadable,
    Update,
)
from traceviz.text import plural

R = TypeVar("R")


class SharedState(Struct):
    """What the decoders of one session's files remember together."""

    session: str | None = None
    spawns: Spawns = field(default_factory=Spawns)
    # Every id that the session's lines go by.
    ids: set[str] = field(default_factory=set)
    # The subagents that have a file.
    with_files: set[str] = field(default_factory=set)
    # Calls whose subagent an earlier import took from the copies in the session's own file.
    begun_from_copies: set[str] = field(default_factory=set)
    # History is copied between files, so what has been seen is remembered for all of them.
    seen: set[int] = field(default_factory=set)
    # The session's own messages, by what stays the same when a fork gives them new ids.
    history: set[int] = field(default_factory=set)
    # Whether the first file is a subagent's, opened alone. None if only its lines can tell.
    is_subagent: bool | None = None
    # Whether only stats are wanted, so that a decoder may leave out what is in no figure.
    figures_only: bool = False
    call_parents: dict[str, str | None] = field(default_factory=dict)
    # By the hash of each message id, the prompt size of the first response that had it.
    prompt_sizes: dict[int, int] = field(default_factory=dict)


class TranscriptDecoder(ABC, Generic[R]):
    """The base of agents' decoders. A subclass gives `_reader` and `_read`."""

    _reader: RecordReader[R]

    def __init__(self, *, rereading: bool = False) -> None:
        self.shared = SharedState()
        self._rereading = rereading
        # The call that this file's work nests under.
        self._parent: str | None = None
        self._turn_open = self._has_turn = False
        self._facts: dict[str, str] = {}
        self._out: list[Update] = []

    @abstractmethod
    def _read(self, record: R, raw: bytes, start: int, stop: int) -> None: ...

    def for_child(self, parent: str) -> Self:
        child = type(self)()
        child.shared, child._parent = self.shared, parent
        return child

    def decode(self, lines: list[bytes], position: int) -> list[Update]:
        out = self._out = []
        read, stop = self._read, position
        for raw, record in self._reader.read(lines):
            start = stop
            stop += len(raw)
            if type(record) is Skipped:
                if record.cause:
                    out.append(Unreadable(start, stop, None, None, record.cause))
                continue
            try:
                read(record, raw, start, stop)
            except BadLine as error:
                while out and out[-1].start == start:
                    out.pop()
                out.append(Unreadable(start, stop, None, None, str(error)))
        return out

    def _begin_session(self, at: At, project: str | None) -> None:
        if self._parent is None:
            self._out.append(SessionStarted(*at, project))
            self._tell(at, project=project)

    def _tell(self, at: At, **facts: str | None) -> None:
        """Pass on the facts that are news. A subagent's are not the session's."""
        news: dict[str, Any] = {
            name: it for name, it in facts.items() if it and self._facts.get(name) != it
        }
        if news and self._parent is None:
            self._facts |= news
            self._out.append(Info(*at, **news))

    def _bookkeeping(self, at: At, label: str, raw: bytes, parent: str | None) -> None:
        start, stop, time, session = at
        content = load_object(raw) if self._rereading else None
        self._out.append(Runtime(start, stop, time, session, label, content, parent))

    def _report_bad_count(self, at: At, cause: str = BAD_COUNT) -> None:
        """Announce that tokens or a cost were lost. The rest of their line still stands."""
        if not self._rereading:
            self._out.append(Unreadable(at[0], at[1], None, None, cause))

    def _say(
        self,
        at: At,
        role: Role,
        text: str,
        parent: str | None,
        images: Sequence[Image] = (),
        key: str | None = None,
    ) -> Text:
        """Put out a whole message. `key` tells it from others on the same line."""
        start, stop, time, session = at
        said = Text(start, stop, time, session, role, key, [text], time, parent, images, True)
        self._out.append(said)
        return said

    def _start_turn(self, at: At, *, open_ended: bool = True) -> None:
        self._turn_open = self._has_turn = True
        self._out.append(TurnStarted(*at, open_ended))

    def _undo(self, at: At, turns: int) -> None:
        text = f"The user undid {plural(turns, 'turn')}"
        self._out += Notice(*at, "notice", text), Undo(*at, turns)

    def _work(self, at: At) -> None:
        """Note that the agent is at work: in the last turn again, or in one with no prompt."""
        if not self._has_turn:
            self._start_turn(at)
        self._turn_open = True

    def _end_turn(self, at: At, outcome: Status, reason: str | None = None, text: str = "") -> None:
        """End the open turn. An end may be marked in several ways, and only the first counts."""
        if self._turn_open or self._rereading:
            self._out.append(TurnEnded(*at, outcome, reason, text))
        self._turn_open = False
