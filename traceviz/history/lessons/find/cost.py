"""Estimates what a mistake cost: one agent's time and tokens until it was put right.

A failed call costs the work until the call that did its job, or else the next call; a broken rule,
until that check runs again; a forgotten check, until it passes or last runs in that turn; a
correction, until the agent's rework. Weakened checks and unchecked work are not measured.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import pairwise

from traceviz.analysis.actions import agent_key
from traceviz.history.lessons.find.found import Found
from traceviz.model.events import ToolCall
from traceviz.model.times import epoch_ms
from traceviz.timeline.timeline import Timeline

# A longer silence between two requests is more likely a person's absence than work.
_LONGEST_PAUSE_MS = 120_000


class CostMeter:
    """Mistakes with one cause are not charged twice for the same stretch of work."""

    def __init__(self, timeline: Timeline) -> None:
        # By agent, the time and the tokens of each request.
        self._requests = defaultdict[object, list[tuple[int, int]]](list)
        self._charged_to: dict[object, int] = {}
        for request in timeline.requests.all:
            if (time := epoch_ms(request.time)) and request.owner_row is not None:
                owner = timeline.rows.all[request.owner_row]
                agent = owner.session, owner.id if isinstance(owner, ToolCall) else None
                self._requests[agent].append((time, request.usage.total))
        for requests in self._requests.values():
            requests.sort()

    def charge(self, found: Found) -> tuple[int | None, int | None]:
        """Return the milliseconds and the tokens. Either is None if it was not recorded."""
        if found.span is None:
            return None, None
        start, stop = (epoch_ms(event.time) for event in found.span)
        if start is None or stop is None:
            return None, None
        agent = agent_key(found.event)
        account = agent, found.kind, found.cause
        start = max(start, self._charged_to.get(account, start))
        stop = self._charged_to[account] = max(start, stop)
        requests = self._requests[agent]
        first = bisect_left(requests, start + 1, key=lambda it: it[0])
        within = requests[first : bisect_right(requests, stop, key=lambda it: it[0])]
        times = [start, *(time for time, _ in within), stop]
        lost_ms = sum(min(later - time, _LONGEST_PAUSE_MS) for time, later in pairwise(times))
        tokens = sum(tokens for _, tokens in within) // found.shared_by if requests else None
        return lost_ms // found.shared_by, tokens
