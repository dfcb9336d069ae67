"""Spans as plain records, and batches of them."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

Value = str | int | bool | list[str]
Attributes = dict[str, Value]

# What JSON adds to the text of a span, and to that of each attribute.
_SPAN_BYTES = 250
_ATTRIBUTE_BYTES = 40


class SpanEvent(Struct, gc=False):
    """A point in time within a span, such as a notification."""

    name: str
    time_ns: int
    attributes: Attributes


class Span(Struct, gc=False):
    """A finished span. It holds on to no run, so it can wait in a queue."""

    trace_id: int
    id: int
    parent_id: int | None
    name: str
    start_ns: int
    end_ns: int
    attributes: Attributes
    events: Sequence[SpanEvent] = ()
    # The message of one that has an `error.type`.
    error: str | None = None

    def set(self, key: str, value: Value | None) -> None:
        """Set an attribute, unless it is unknown or a number that OTLP cannot hold."""
        if value is not None and not (isinstance(value, int) and abs(value) >= 2**63):
            self.attributes[key] = value

    @property
    def size(self) -> int:
        """About how many bytes it takes, encoded."""
        return _size(self.attributes) + sum(_size(each.attributes) for each in self.events)


def in_batches(spans: Iterable[Span], most_bytes: int) -> Iterator[list[Span]]:
    batch: list[Span] = []
    total = 0
    for span in spans:
        size = span.size
        if batch and total + size > most_bytes:
            yield batch
            batch, total = [], 0
        batch.append(span)
        total += size
    if batch:
        yield batch


def _size(attributes: Attributes) -> int:
    sizes = (len(key) + len(str(value).encode()) for key, value in attributes.items())
    return _SPAN_BYTES + sum(sizes) + _ATTRIBUTE_BYTES * len(attributes)
