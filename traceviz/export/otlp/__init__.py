"""Runs as OpenTelemetry spans. This module imports quickly, and without the `otel` extra."""

from importlib import import_module
from typing import TYPE_CHECKING, BinaryIO

from traceviz.export.options import ExportError, Progress

if TYPE_CHECKING:
    from traceviz.run import Run

# A line is large, so that an ordinary run's file is also one JSON document. A request stays
# under the megabyte that proxies commonly allow.
_LINE_BYTES = 4_000_000
REQUEST_BYTES = 750_000


def check_installed() -> None:
    try:
        import_module("opentelemetry.exporter.otlp.proto.http.trace_exporter")
    except ImportError:
        raise ExportError(
            "OTLP needs the OpenTelemetry packages; "
            "in a checkout of traceviz, run `pip install '.[otel]'`"
        ) from None


def write_spans(run: "Run", out: BinaryIO, progress: Progress, *, content: bool) -> int:
    """Write OTLP JSON, one request a line, and count the spans. Nothing is redacted here."""
    check_installed()
    from traceviz.export.otlp.encoding import json_line
    from traceviz.export.otlp.finished_run import all_spans
    from traceviz.export.otlp.spans import in_batches

    count = 0
    spans = all_spans(run, lambda done: progress("Writing spans", done), content=content)
    for batch in in_batches(spans, _LINE_BYTES):
        out.write(json_line(batch))
        count += len(batch)
    return count


def send_spans(run: "Run", endpoint: str, progress: Progress, *, content: bool) -> int:
    """Send the spans over OTLP/HTTP, and count them. Nothing is redacted here."""
    check_installed()
    from traceviz.export.otlp.backend import Backend, DeliveryError
    from traceviz.export.otlp.finished_run import all_spans
    from traceviz.export.otlp.spans import in_batches

    count, rejected = 0, 0
    first_rejection = ""
    spans = all_spans(run, lambda done: progress("Sending spans", done), content=content)
    backend = Backend(endpoint)
    try:
        for batch in in_batches(spans, REQUEST_BYTES):
            lost = 0
            try:
                backend.send(batch)
            except DeliveryError as error:
                if error.lost is None:
                    raise
                # A partial success is no reason to hold back the other requests.
                lost, first_rejection = min(error.lost, len(batch)), first_rejection or str(error)
            count += len(batch) - lost
            rejected += lost
    except DeliveryError as error:
        raise ExportError(
            f"{error} ({count:,} sent before that)" if count else str(error)
        ) from None
    finally:
        backend.close()
    if rejected:
        raise ExportError(f"{first_rejection} (in all, {count:,} taken and {rejected:,} rejected)")
    return count
