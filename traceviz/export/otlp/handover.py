"""Which turns of a file must not be forwarded, because they went out from another file.

The file that is listed for a session can change: its transcript appears, or is deleted.
"""

from collections import defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from traceviz.digests.forks import fingerprint
from traceviz.digests.session_parts import SessionPart
from traceviz.export.otlp.span_tree import TurnGroup
from traceviz.live.library import Library
from traceviz.live.listed_run import ListedRun
from traceviz.model.times import epoch_ms
from traceviz.timeline.timeline import Timeline


class Handover:
    """Remembers how far each session was dealt with, and from which run's file."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._done: dict[str, dict[str, SessionPart]] = defaultdict(dict)

    def note_old(self, listed: ListedRun) -> None:
        """Note that a file's ended turns are from before the server started, or were sent."""
        elsewhere = self._library.copies.sessions_elsewhere(listed)
        for part in listed.sessions:
            if part.session not in elsewhere and listed.digest:
                self._done[part.key][listed.issue_id] = part

    def note_sent(self, listed: ListedRun, groups: list[TurnGroup]) -> None:
        parts = {part.session: part for part in listed.sessions}
        for group in groups:
            if (turn := group.turn) and (part := parts.get(group.session)):
                done = self._done[part.key]
                was = done.get(listed.issue_id, SessionPart(None))
                end_ms = max(epoch_ms(turn.end) or 0, (epoch_ms(turn.time) or 0) + 1)
                done[listed.issue_id] = replace(
                    part,
                    turns=max(was.ended_turns, group.place),
                    is_busy=False,
                    settled_ms=max(was.settled_ms, end_ms),
                )

    def test_for(self, listed: ListedRun, timeline: Timeline) -> Callable[[TurnGroup], bool]:
        """Return a test for the turns that are another run's to send. Any thread may call it."""
        elsewhere = self._library.copies.sessions_elsewhere(listed)
        own = {part.session: part for part in listed.sessions}
        others = {
            session: [
                it for id, it in self._done.get(part.key, {}).items() if id != listed.issue_id
            ]
            for session, part in own.items()
        }
        copied_until_ms = self._copied_until_ms(listed, timeline)

        def is_others(group: TurnGroup) -> bool:
            session, turn = group.session, group.turn
            if session in elsewhere or turn is None:
                return session in elsewhere
            began_ms = epoch_ms(turn.time) or 0
            return 0 < began_ms <= copied_until_ms or any(
                # Two files that open alike and share no moment were timed by different clocks.
                group.place <= done.ended_turns
                if done.opening == own[session].opening and not done.overlaps(own[session])
                else began_ms < done.settled_ms
                for done in others.get(session, ())
            )

        return is_others

    def _copied_until_ms(self, listed: ListedRun, timeline: Timeline) -> int:
        """Return the time of the last request that a fork copied from its parent, or 0."""
        parent = self._library.parent_of(listed)
        if not (parent and parent.digest and parent.digest.requests):
            return 0
        theirs = set(parent.digest.requests.fingerprints) - {0}
        copied = (it for it in timeline.requests.all if fingerprint(it) in theirs)
        return max((epoch_ms(it.time) or 0 for it in copied), default=0)
