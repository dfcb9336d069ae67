"""Finding a run by its id, or by the start of its id or of its session's."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from traceviz.errors import TracevizError
from traceviz.history.entries import RunEntry

if TYPE_CHECKING:
    from traceviz.history.history import History

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_MOST_CANDIDATES = 10


class UnknownRun(TracevizError):
    """No run has an id that begins so."""


class AmbiguousRun(TracevizError):
    """Several runs have an id that begins so."""

    def __init__(self, start: str, ids: Sequence[str]) -> None:
        listed = ", ".join(ids[:_MOST_CANDIDATES])
        more = f" and {len(ids) - _MOST_CANDIDATES:,} more" if ids[_MOST_CANDIDATES:] else ""
        super().__init__(f"{len(ids):,} runs begin with {start}: {listed}{more}")


def resolve(history: "History", start: str) -> RunEntry:
    """Return the one run that has this id, or an id that begins so."""
    runs = history.runs()
    found = [run for run in runs if run.issue_id == start] or [
        run for run in runs if begins_with(start, run.issue_id)
    ]
    if not found:
        raise UnknownRun(f"no run has the id {start[:80]!r} in {places(history.folders)}")
    if len(found) > 1:
        raise AmbiguousRun(start, [run.issue_id for run in found])
    return found[0]


def begins_with(start: str, issue_id: str, session_id: str | None = None) -> bool:
    """Return whether a run goes by a name that begins so, in any letter case.

    Its names are its id and its session's, which an import's id holds after the agent's name.
    """
    names = [issue_id, session_id or "", *_UUID.findall(issue_id)]
    return bool(start) and any(name.casefold().startswith(start.casefold()) for name in names)


def places(folders: Iterable[Path]) -> str:
    return ", ".join(dict.fromkeys(map(str, folders)))
