"""How far an earlier import got. Each line says where it came from, so the trace is the record."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from traceviz.agents.json_lines import BadLine, Time, convert, load_object
from traceviz.errors import TracevizError


class Mark(NamedTuple):
    """The last line that was written for one file of the transcript."""

    # The position of the transcript's line, and the number of this one among those made from it.
    place: tuple[int, int]
    time: Time | None


class Marks(NamedTuple):
    by_file: dict[str, Mark]
    # For each file, the calls that its lines were nested under.
    parents: dict[str, set[str]]


class _Extension(msgspec.Struct, rename="camel"):
    source: tuple[str, int, int] | None = None
    parent_call_id: str | None = None


class _Line(msgspec.Struct):
    timestamp: Time | None = None
    traceviz: _Extension = msgspec.field(default_factory=_Extension)


_decode = msgspec.json.Decoder(_Line).decode


def recover_marks(trace: Path) -> Marks:
    """Half a line, left by an import that was killed, is removed."""
    marks = Marks({}, {})
    if os.path.islink(trace) or os.path.islink(trace.parent) or not trace.is_file():
        return marks
    whole = 0
    with open(trace, "r+b") as file:
        for raw in file:
            if raw.endswith(b"\n"):
                whole += len(raw)
                with suppress(BadLine):
                    _note(_read(raw), marks)
        if whole and not marks.by_file:
            raise TracevizError(f"{trace} was not made by an import; choose another --issue")
        if whole < file.tell():
            file.truncate(whole)
    return marks


def _read(raw: bytes) -> _Line:
    try:
        return _decode(raw)
    except (ValueError, RecursionError):
        return convert(load_object(raw), _Line)


def _note(line: _Line, marks: Marks) -> None:
    if line.traceviz.source is not None:
        file, position, number = line.traceviz.source
        marks.by_file[file] = Mark((position, number), line.timestamp)
        if line.traceviz.parent_call_id:
            marks.parents.setdefault(file, set()).add(line.traceviz.parent_call_id)
