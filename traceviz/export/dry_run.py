"""Lists what an export would remove, and the random-looking strings that it would leave.

What is removed is never shown, only the text around it.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator

from msgspec import Struct

from traceviz.export.prepare import PreparedTrace
from traceviz.export.text_scrubber import Removal
from traceviz.model.events import Event, ToolCall
from traceviz.redaction.personal import HOME
from traceviz.text import one_line, plural


class RemovalSite(Struct):
    """A place where something would be removed, and how many times."""

    kind: str
    # The id that the event has in the export. None for a line that is no event, such as stderr.
    event: str | None
    # The event's tool, role or sort; or the type of such a line.
    name: str | None
    field: str
    context: str
    count: int


class ReviewItem(Struct):
    """A random-looking string that stays in the export, at its first place."""

    text: str
    before: str
    event: str | None
    name: str | None


def list_removals(prepared: PreparedTrace) -> Iterator[RemovalSite]:
    """Yield the removals in the trace's order. The same one in the same place is given once."""
    event_at = _event_finder(prepared)
    counts: Counter[tuple[Event | None, Removal]] = Counter()

    def tell(position: int, removal: Removal) -> None:
        counts[event_at(position), removal] += 1

    prepared.write(lambda _: None, tell)
    for (event, (kind, field, context)), count in counts.items():
        yield RemovalSite(
            kind, _id_of(event), _name_of(event), one_line(field), one_line(context), count
        )


def is_personal(site: RemovalSite) -> bool:
    """Return whether it is a home folder, user name or address, which a run has by the hundred."""
    return site.kind in (HOME, "user", "email")


def list_for_review(prepared: PreparedTrace) -> Iterator[ReviewItem]:
    """Yield the random-looking strings that were left, once `list_removals` has run."""
    event_at = _event_finder(prepared)
    for found in prepared.review.found:
        event = event_at(found.position)
        yield ReviewItem(found.shortened, found.before, _id_of(event), _name_of(event))


def review_note(count: int) -> str:
    stay = "stays" if count == 1 else "stay"
    return f"{plural(count, 'random-looking string')} {stay} in the export."


def _event_finder(prepared: PreparedTrace) -> Callable[[int], Event | None]:
    rows = prepared.run.timeline.rows.all
    spans = sorted((start, row.row, stop) for row in rows for start, stop in row.spans)

    def event_at(position: int) -> Event | None:
        index = bisect_right(spans, position, key=lambda span: span[0]) - 1
        return rows[spans[index][1]] if index >= 0 and position < spans[index][2] else None

    return event_at


def _id_of(event: Event | None) -> str | None:
    return event.id if event and event.kind != "runtime" else None


def _name_of(event: Event | None) -> str | None:
    if event is None:
        return None
    return one_line(event.tool if isinstance(event, ToolCall) else event.name or event.kind)
