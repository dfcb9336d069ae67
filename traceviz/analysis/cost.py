"""What findings cost: their tokens, their order, and the run's time lost."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from datetime import datetime
from itertools import accumulate

from msgspec.structs import replace

from traceviz.model.diagnosis import SEVERITIES, Finding
from traceviz.model.times import epoch_ms
from traceviz.timeline.bodies import joined
from traceviz.timeline.timeline import Timeline


def rank(finding: Finding) -> tuple[int, int, list[int]]:
    """Sort by severity, then by the time lost, and then in the order that they began."""
    place = list(map(int, finding.first_event.split(".")))
    return SEVERITIES.index(finding.severity), -(finding.time_lost_ms or 0), place


def with_tokens_lost(findings: list[Finding], timeline: Timeline) -> list[Finding]:
    """Give each finding that lost time the tokens that its session spent within its span."""
    if not any(finding.time_lost_ms for finding in findings):
        return findings
    rows, spent = timeline.rows, defaultdict[str | None, list[tuple[datetime, int]]](list)
    for request in timeline.requests.all:
        if request.time and request.owner_row is not None:
            spent[rows.all[request.owner_row].session].append((request.time, request.usage.total))
    times = {session: sorted(time for time, _ in own) for session, own in spent.items()}
    totals = {
        session: list(accumulate((tokens for _, tokens in sorted(own)), initial=0))
        for session, own in spent.items()
    }

    def tokens_in(finding: Finding) -> int | None:
        first, last = rows.find(finding.first_event), rows.find(finding.last_event)
        stop, own = last.end or last.time, times.get(first.session)
        if not (finding.time_lost_ms and own and first.time and stop):
            return None
        total = totals[first.session]
        return max(0, total[bisect_right(own, stop)] - total[bisect_left(own, first.time)]) or None

    return [replace(finding, tokens_lost=tokens_in(finding)) for finding in findings]


def time_lost_ms(findings: list[Finding], timeline: Timeline) -> int:
    """Return the time that warnings and worse cost. Where they overlap, it is counted once."""
    spans = []
    for finding in findings:
        if finding.severity != "info" and finding.time_lost_ms:
            start = epoch_ms(timeline.rows.find(finding.first_event).time) or 0
            spans.append((start, start + finding.time_lost_ms))
    return sum(stop - start for start, stop in joined(spans))
