"""Bytes in, changed events out. However the bytes are cut, the events are the same.

The parser never sees a path, a clock or an event loop.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from traceviz.agents.agent import Agent, Head
from traceviz.agents.transcript import TranscriptDecoder
from traceviz.errors import TracevizError
from traceviz.model.events import Event
from traceviz.model.updates import Notice, Update
from traceviz.timeline.keep import Keep
from traceviz.timeline.stream import Stream
from traceviz.timeline.timeline import Timeline

MAX_PROBLEMS_KEPT = 100
# A position says which file it is in: each subagent's file begins at a multiple of this.
FILE_SPAN = 1 << 44

Listener = Callable[[list[Update]], None]


class NotATrace(TracevizError, ValueError):
    """No line of the file could be read."""


class Problem(NamedTuple):
    """A line that could not be read."""

    line: int
    cause: str
    # The name of the subagent's file that it is in.
    file: str | None = None

    def __str__(self) -> str:
        return f"line {self.line}{f' of {self.file}' if self.file else ''}: {self.cause}"


class Parser:
    """Feeds a run's files to one timeline. `listener` is shown every update after that has."""

    def __init__(self, keep: Keep = Keep.EVENTS, listener: Listener | None = None) -> None:
        self.timeline = Timeline(keep)
        self.unreadable_count = 0
        self.problems: list[Problem] = []
        self.stream = Stream(self.apply, self.report)
        self.stream.shared.figures_only = keep is Keep.FIGURES and listener is None
        # By the number of the subagent's file.
        self.subagent_streams: dict[int, Stream] = {}
        self._listener = listener

    @property
    def agent(self) -> Agent | None:
        """The agent whose file this is, once a line has shown it."""
        return self.stream.agent

    @property
    def reads_transcript(self) -> bool:
        return isinstance(self.stream.decoder, TranscriptDecoder)

    def feed(self, data: bytes) -> set[Event]:
        """Read the lines that `data` completes, and give back the events that they changed."""
        self.stream.feed(data)
        return self.take_changed()

    def settle(self) -> set[Event]:
        """Read a last line that lacks only its newline, when there are no more bytes for now."""
        self.stream.settle()
        return self.take_changed()

    def finish(self) -> set[Event]:
        """Read the last line, when no bytes will follow. Raises `NotATrace` if none was read."""
        self.stream.finish()
        if refusal := self.stream.refusal:
            raise NotATrace(refusal)
        return self.take_changed()

    def nest(self, number: int, name: str, head: Head, call_id: str | None, *, sure: bool) -> bool:
        """Put a subagent's file under the call that started it, and say if it has a place now.

        Of calls that were given the same task the first is taken, unless that must be `sure`.
        """
        if number not in self.subagent_streams and (
            parent := self.stream.shared.spawns.call_of(head.id, call_id, head.task, sure=sure)
        ):
            self._open_subagent_stream(number, name, parent)
        return number in self.subagent_streams

    def set_aside(self, number: int, name: str, head: Head) -> None:
        """Give a row of its own to a subagent that no call started, such as a warm-up agent."""
        at = number * FILE_SPAN, number * FILE_SPAN, head.time, self.stream.shared.session
        self.apply([Notice(*at, "subagent", head.label or name, head.id, aside=True)])
        self._open_subagent_stream(number, name, head.id)

    def _open_subagent_stream(self, number: int, name: str, parent: str) -> None:
        assert isinstance(self.stream.decoder, TranscriptDecoder)
        decoder, report = self.stream.decoder.for_child(parent), partial(self.report, file=name)
        self.subagent_streams[number] = Stream(self.apply, report, decoder, number * FILE_SPAN)

    def take_changed(self) -> set[Event]:
        return self.timeline.rows.take_changed()

    def apply(self, updates: list[Update]) -> None:
        self.timeline.apply(updates)
        if self._listener:
            self._listener(updates)

    def report(self, line: int, cause: str, file: str | None = None) -> None:
        self.unreadable_count += 1
        if len(self.problems) < MAX_PROBLEMS_KEPT:
            self.problems.append(Problem(line, cause, file))
