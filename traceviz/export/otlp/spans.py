"""A finished span, as plain data that holds on to no trace."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

Attributes = dict[str, str | int | bool | list[str]]

# What JSON adds to the text of a span, and to that of each attribute.
_SPAN_BYTES = 250
_ATTRIBUTE_BYTES = 40


class SpanEvent(Struct, gc=False):
    """What OpenTelemetry calls a span's event."""

    name: str
    time_ns: int
    attributes: Attributes


class Span(Struct, gc=False):
    trace_id: int
    id: int
    parent_id: int | None
    name: str
    start_ns: int
    end_ns: int
    attributes: Attributes
    moments: Sequence[SpanEvent] = ()
    # The message of one that has an `error.type`.
    error: str | None = None

    @property
    def size(self) -> int:
        """About how many bytes it takes, encoded."""
        return _size(self.attributes) + sum(_size(each.attributes) for each in self.moments)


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
