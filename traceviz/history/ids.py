"""Finding a run by its id, or by the start of its id or of its session's."""

from collections.abc import Iterable, Sequence
from os.path import commonprefix
from pathlib import Path
from typing import TYPE_CHECKING

from traceviz.errors import TracevizError
from traceviz.history.entries import RunEntry
from traceviz.text import UUID

if TYPE_CHECKING:
    from traceviz.history.history import History

_MOST_CANDIDATES = 10
_SHORT_CHARS = 8


class UnknownRun(TracevizError):
    """No run has an id that begins so."""


class AmbiguousRun(TracevizError):
    """Several runs have an id that begins so."""

    def __init__(self, start: str, ids: Sequence[str]) -> None:
        listed = ", ".join(sorted(ids)[:_MOST_CANDIDATES])
        more = f" and {len(ids) - _MOST_CANDIDATES:,} more" if ids[_MOST_CANDIDATES:] else ""
        super().__init__(f"{len(ids):,} runs begin with {start}: {listed}{more}")


def resolve(history: "History", start: str) -> RunEntry:
    """Return the one run that has this id, or an id that begins so.

    A copy of a listed run is found only by a name that no listed run goes by.
    """
    runs, copies = history.runs(), history.copies()
    found = (
        [run for run in (*runs, *copies) if run.issue_id == start]
        or [run for run in runs if begins_with(start, run.issue_id)]
        or [run for run in copies if begins_with(start, run.issue_id)]
    )
    if not found:
        raise UnknownRun(f"no run has the id {start[:80]!r} in {places(history.folders)}")
    if len(found) > 1:
        raise AmbiguousRun(start, [run.issue_id for run in found])
    return found[0]


def begins_with(start: str, issue_id: str, session_id: str | None = None) -> bool:
    """Return whether a run goes by a name that begins so, in any letter case.

    Its names are its id and its session's, which an import's id holds after the agent's name.
    """
    names = [issue_id, session_id or "", _from_uuid(issue_id)]
    return bool(start) and any(name.casefold().startswith(start.casefold()) for name in names)


def _from_uuid(issue_id: str) -> str:
    """Return the id without what comes before its first UUID."""
    uuid = UUID.search(issue_id)
    return issue_id[uuid.start() :] if uuid else issue_id


def places(folders: Iterable[Path]) -> str:
    return ", ".join(dict.fromkeys(map(str, folders)))


def short_ids(ids: Iterable[str]) -> dict[str, str]:
    """Return for each id the start to print: its UUID cut to 8 characters, or more if need be.

    An id with no UUID, such as `SHOP-212`, stays whole.
    """
    ordered = sorted((_from_uuid(it), it) for it in ids)
    tails = ["", *(tail for tail, _ in ordered), ""]
    short = {}
    for before, after, (tail, issue_id) in zip(tails, tails[2:], ordered, strict=False):
        # It is characters that are compared, and these are no paths.
        shared = max(len(commonprefix([tail, other])) for other in (before, after))  # noqa: RUF071
        kept = max(_SHORT_CHARS, shared + 1) if UUID.match(tail) else len(tail)
        short[issue_id] = issue_id.removesuffix(tail) + tail[:kept]
    return short
