"""What an export says of itself, under the `traceviz` key of its last line."""

from bisect import bisect_right
from collections.abc import Iterable
from operator import itemgetter

from msgspec import Struct

# Stretches of a slice's numbers, in order: its first, what that is in the full run, and how many.
Numbering = tuple[tuple[int, int, int], ...]


class FindingText(Struct, rename="camel", omit_defaults=True):
    """What a finding says."""

    summary: str = ""
    evidence: str = ""
    suggestion: str = ""
    subject: str = ""
    files: tuple[str, ...] = ()


class CarriedFinding(Struct, rename="camel", omit_defaults=True):
    """A finding of the source, which the rules could not make again from a slice or a shape."""

    kind: str
    severity: str
    first_event: str
    last_event: str
    time_lost_ms: int | None = None
    rounds: int | None = None
    tokens_lost: int | None = None
    cost_usd: float | None = None
    cost_is_estimate: bool = False
    last_change_event: str | None = None
    # A shape has none.
    text: FindingText | None = None
    # In a slice: its place among the full run's findings, from 1.
    number: int | None = None


class SourceFinding(Struct, rename="camel"):
    """A finding of the full run, with the ids that its events have there."""

    kind: str
    severity: str
    first_event: str
    last_event: str


class FullRun(Struct, rename="camel", omit_defaults=True):
    """What a slice tells of the run that it was cut from."""

    findings: tuple[SourceFinding, ...] = ()
    health: int | None = None
    events: Numbering = ()
    turns: Numbering = ()


class Provenance(Struct, rename="camel", omit_defaults=True):
    """What an export left out of its source."""

    # How many things of each kind were removed. None if it was not redacted.
    removed: dict[str, int] | None = None
    # Such as "events 12 to 40 of 900".
    slice: str | None = None
    # Whether the run went on after the slice.
    ends_early: bool = False
    shape_only: bool = False
    # For a shape or a slice: its source's findings, at the export's own events.
    findings: tuple[CarriedFinding, ...] = ()
    # For a shape: how many lines its source's edits added and removed.
    lines_changed: tuple[int, int] | None = None
    # Of the source. One that is not JSON cannot be checked, and is left out.
    unreadable_lines: int = 0
    # Whether the source was a compressed file that could be read only in part.
    damaged: bool = False
    full_run: FullRun | None = None


def numbering_of(pairs: Iterable[tuple[int, int | None]]) -> Numbering:
    """Pack pairs of a number in the slice and, if it has one, that in the full run."""
    packed: list[tuple[int, int, int]] = []
    for here, there in sorted((here, there) for here, there in pairs if there is not None):
        if packed and here - packed[-1][0] == there - packed[-1][1] == packed[-1][2]:
            packed[-1] = packed[-1][0], packed[-1][1], packed[-1][2] + 1
        else:
            packed.append((here, there, 1))
    return tuple(packed)


def in_full_run(numbering: Numbering, number: int) -> int | None:
    """Return what a slice's number is in the full run. A notice of a gap has none."""
    if not (place := bisect_right(numbering, number, key=itemgetter(0))):
        return None
    here, there, count = numbering[place - 1]
    return there + number - here if number - here < count else None
