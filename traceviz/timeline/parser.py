"""Bytes in, changed events out. However the bytes are cut, the events are the same.

The parser never sees a path, a clock or an event loop.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from traceviz.errors import TracevizError
from traceviz.formats import Decoder
from traceviz.formats.updates import Update
from traceviz.timeline.events import Event
from traceviz.timeline.fold import Timeline
from traceviz.timeline.keep import Keep
from traceviz.timeline.stream import Stream

MAX_PROBLEMS_KEPT = 100
# A position says which file it is in: each subagent's file begins at a multiple of this.
FILE_SPAN = 1 << 44


class NotATrace(TracevizError, ValueError):
    pass


class Problem(NamedTuple):
    line: int
    cause: str
    # The name of the subagent's file that it is in.
    file: str | None = None

    def __str__(self) -> str:
        return f"line {self.line}{f' of {self.file}' if self.file else ''}: {self.cause}"


class Parser:
    """`listener` is shown every update, after the timeline has taken it."""

    def __init__(
        self, keep: Keep = Keep.EVENTS, listener: Callable[[list[Update]], None] | None = None
    ) -> None:
        self.timeline = Timeline(keep)
        self.unreadable_count = 0
        self.problems: list[Problem] = []
        self.stream = Stream(self.apply, self.report)
        self._listener = listener

    @property
    def decoder(self) -> Decoder | None:
        return self.stream.decoder

    def feed(self, data: bytes) -> set[Event]:
        """Read the lines that `data` completes, and give back the events that they changed."""
        self.stream.feed(data)
        return self.take_changed()

    def settle(self) -> set[Event]:
        """No more bytes for now. A last line that lacks only its newline is read."""
        self.stream.settle()
        return self.take_changed()

    def finish(self) -> set[Event]:
        """No more bytes ever. Raises `NotATrace` if no line could be read."""
        self.stream.finish()
        if refusal := self.stream.refusal:
            raise NotATrace(refusal)
        return self.take_changed()

    def child(self, number: int, name: str, decoder: Decoder) -> Stream:
        """A stream for a subagent's file, which feeds the same timeline. Numbers begin at 1."""
        return Stream(self.apply, partial(self.report, file=name), decoder, number * FILE_SPAN)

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
