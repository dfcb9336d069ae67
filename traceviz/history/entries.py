"""A run as the history lists it."""

from msgspec import Struct

from traceviz.model.stats import Stats


class RunEntry(Struct, kw_only=True, gc=False):
    """What a run is chosen and listed by."""

    issue_id: str
    path: str
    stats: Stats
    # Its first and latest activity, in epoch milliseconds. With no times, both are its file's.
    first_ms: int
    last_ms: int
    models: list[str]
    # The files that it changed, and the kinds of its findings of severity warning or worse.
    files: list[str]
    finding_kinds: list[str]
    # The old and the new path of each file that it moved.
    moves: list[tuple[str, str]] = []
    # Its sessions that count under another run, which holds more of them.
    sessions_elsewhere: list[str | None] = []
