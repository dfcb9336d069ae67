"""How far an earlier import got. Each line says where it came from, so the trace is the record."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from traceviz.errors import TracevizError
from traceviz.formats.records import BadLine, convert, load_object

# The position of a line of the transcript, and the number of one of the lines made from it.
Mark = tuple[int, int]


class Source(msgspec.Struct, array_like=True):
    file: str
    position: int
    number: int


class _Extension(msgspec.Struct):
    source: Source | None = None


class _Line(msgspec.Struct):
    traceviz: _Extension | None = None


def recover_marks(trace: Path) -> dict[str, Mark]:
    """The last mark for each file. Half a line, left by an import that was killed, is removed."""
    marks: dict[str, Mark] = {}
    if os.path.islink(trace) or os.path.islink(trace.parent) or not trace.is_file():
        return marks
    decode = msgspec.json.Decoder(_Line).decode
    whole = 0
    with open(trace, "r+b") as file:
        for raw in file:
            if not raw.endswith(b"\n"):
                break
            whole += len(raw)
            with suppress(BadLine):
                try:
                    line = decode(raw)
                except (ValueError, RecursionError):
                    line = convert(load_object(raw), _Line)
                if source := line.traceviz and line.traceviz.source:
                    marks[source.file] = source.position, source.number
        if whole and not marks:
            raise TracevizError(f"{trace} was not made by an import; choose another --issue")
        if whole < file.tell():
            file.truncate(whole)
    return marks
