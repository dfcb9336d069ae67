"""`read_trace`: the public, read-only view of a run."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self, overload

from traceviz.model.stats import Stats
from traceviz.run import Run
from traceviz.timeline.records import Record


class Events(Sequence[Record]):
    """The top-level events. Each is read from the file when asked for, so any size fits."""

    def __init__(self, run: Run) -> None:
        self._records = run.records
        self._events = run.events

    def __len__(self) -> int:
        return len(self._events)

    def __iter__(self) -> Iterator[Record]:
        return self._records(self._events)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...
    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        if isinstance(index, slice):
            return list(self._records(self._events[index]))
        return next(self._records([self._events[index]]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


class Trace:
    """A trace as it was when read. Its file stays open until it is closed or collected."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.events = Events(run)
        self.warnings = run.warnings()

    @cached_property
    def stats(self) -> Stats:
        return self._run.stats()

    def close(self) -> None:
        self._run.source.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def read_trace(path: str | os.PathLike[str]) -> Trace:
    """Read a trace file, an issue's folder, or a `.gz`, `.zst` or `.zip` file.

    Raises `TracevizError`, naming the cause, if it is missing or no line of it can be read.
    """
    return Trace(Run.open(path))
