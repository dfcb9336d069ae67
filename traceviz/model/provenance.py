"""What an export says of itself, under the `traceviz` key of its last line."""

from msgspec import Struct


class BareFinding(Struct, rename="camel", omit_defaults=True):
    """A finding with no text. The rules need text, so a shape carries its source's findings."""

    kind: str
    severity: str
    first_event: str
    last_event: str
    time_lost_ms: int | None = None
    rounds: int | None = None
    tokens_lost: int | None = None
    cost_usd: float | None = None
    cost_is_estimate: bool = False


class Provenance(Struct, rename="camel", omit_defaults=True):
    """What an export left out of its source."""

    # How many things of each kind were removed. None if it was not redacted.
    removed: dict[str, int] | None = None
    # Such as "events 12 to 40 of 900".
    slice: str | None = None
    # Whether the run went on after the slice.
    ends_early: bool = False
    shape_only: bool = False
    # For a shape: its source's findings, and how many lines its edits added and removed.
    findings: tuple[BareFinding, ...] = ()
    lines_changed: tuple[int, int] | None = None
    # Of the source. One that is not JSON cannot be checked, and is left out.
    unreadable_lines: int = 0
    # Whether the source was a compressed file that could be read only in part.
    damaged: bool = False
