"""Which of the files that hold one session is listed for it. The others are its copies.

A file is listed if it is the fullest source of at least one of its sessions. Of files that hold
as much, the transcript is first, then an import, then a recording. Totals, the feed, the journal,
alerts and forwarding leave out a session that is listed elsewhere. A copy still opens by its id.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Generic, NamedTuple, Protocol, TypeVar

from traceviz.agents.files import is_compressed
from traceviz.digests.session_parts import SessionPart, Source


class Candidate(Protocol):
    """A file that may hold a session. Its `digest` is None until it has been read."""

    issue_id: str
    path: str

    @property
    def digest(self) -> object: ...


R = TypeVar("R", bound=Candidate)


class _Holder(NamedTuple, Generic[R]):
    run: R
    part: SessionPart


class Copies(Generic[R]):
    """Knows the files of each session. A change to one costs time in those that share a session."""

    def __init__(self) -> None:
        self._holders: dict[str, list[_Holder[R]]] = defaultdict(list)
        self._parts: dict[R, list[SessionPart]] = {}
        # For a file and a session's key: the fuller file, where there is one.
        self._fuller: dict[R, dict[str, R]] = {}

    def update(self, run: R, parts: list[SessionPart]) -> None:
        """Note what a file now holds. One that is gone holds nothing."""
        before = self._parts.pop(run, [])
        self._fuller.pop(run, None)
        for part in before:
            self._holders[part.key] = [it for it in self._holders[part.key] if it.run is not run]
        for part in parts:
            self._holders[part.key].append(_Holder(run, part))
        if parts:
            self._parts[run] = parts
        for key in {part.key for part in (*before, *parts)}:
            self._choose(key)

    def is_listed(self, run: R) -> bool:
        fuller = self._fuller.get(run)
        return not fuller or any(part.key not in fuller for part in self._parts[run])

    def listed_elsewhere(self, run: R) -> list[SessionPart]:
        """Return those of a file's sessions that count under another run."""
        fuller = self._fuller.get(run)
        return [part for part in self._parts[run] if part.key in fuller] if fuller else []

    def sessions_elsewhere(self, run: R) -> Collection[str | None]:
        return {part.session for part in self.listed_elsewhere(run)}

    def listed_for(self, run: R) -> R:
        """Return the run itself if it is listed, and else the one listed for its latest session."""
        if self.is_listed(run):
            return run
        return self._fuller[run][max(self._parts[run], key=lambda part: part.end_ms).key]

    def by_listed_run(self) -> dict[R, list[R]]:
        """Return the other files that hold a session of each run, for the runs that have any."""
        copies = defaultdict(list)
        for copy, fuller in self._fuller.items():
            for run in set(fuller.values()):
                copies[run].append(copy)
        return {run: sorted(own, key=lambda it: it.issue_id) for run, own in copies.items()}

    def run_of(self, session_id: str) -> R | None:
        """Return the run that is listed for a session, if its id is unique."""
        runs = (it.run for it in self._holders.get(session_id, ()))
        return next((run for run in runs if session_id not in self._fuller.get(run, ())), None)

    def _choose(self, key: str) -> None:
        # In each group the first is the fullest.
        groups: list[list[_Holder[R]]] = []
        for holder in sorted(self._holders[key], key=_preference):
            group = next((it for it in groups if _is_same_stretch(it[0].part, holder.part)), None)
            if group is None:
                groups.append([holder])
            elif group[0].run.digest and _holds_more(holder.part, group[0].part):
                group.insert(0, holder)
            else:
                group.append(holder)
        for fullest, *others in groups:
            self._fuller.get(fullest.run, {}).pop(key, None)
            for other in others:
                if other.run is not fullest.run:
                    self._fuller.setdefault(other.run, {})[key] = fullest.run
        if not groups:
            del self._holders[key]


def _preference(holder: _Holder[R]) -> tuple[object, ...]:
    run, part = holder
    fullness = not part.tokens, -part.work, -part.span_ms, -part.turns, -part.tokens
    return part.source, *fullness, is_compressed(run.path), len(run.issue_id), run.issue_id


def _is_same_stretch(first: SessionPart, other: SessionPart) -> bool:
    """Return False for two files that each hold their own stretch of a session.

    Such are two recordings of a resumed session, and two transcripts that an agent gave one id.
    """
    if first.source == other.source == Source.TRANSCRIPT and first.work and other.work:
        return first.opening == other.opening or first.start_ms == other.start_ms
    if first.source != Source.RECORDING or not (first.work and other.turns + other.work):
        return True
    return first.opening == other.opening or first.overlaps(other)


def _holds_more(part: SessionPart, than: SessionPart) -> bool:
    """Return whether a lesser sort of file holds more of the session all the same."""
    if part.calls < than.calls:
        return False
    if Source.RECORDING not in (part.source, than.source):
        has_more_turns = part.turns > than.turns and part.tokens > than.tokens
        return part.calls > than.calls or part.span_ms > than.span_ms or has_more_turns
    # A recording runs a moment ahead and counts turns in its own way, so only ended work tells.
    if than.is_busy and part.ended_turns == than.turns:
        return part.calls > than.calls
    return part.ended_turns > than.turns and part.work > than.work
