"""How far an earlier import got. Each line says where it came from, so the trace is the record."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from traceviz.agents.json_lines import BadLine, Time, convert, load_object
from traceviz.errors import TracevizError


class Checkpoint(NamedTuple):
    """The last line that was written for one file of the transcript."""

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
