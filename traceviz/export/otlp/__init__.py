"""Exports runs as OpenTelemetry spans. Call `check_installed` before importing a module here."""

from importlib import import_module

from traceviz.export.options import ExportError


def check_installed() -> None:
    try:
        import_module("opentelemetry.exporter.otlp.proto.http.trace_exporter")
    except ImportError:
        raise ExportError(
            "OTLP needs the OpenTelemetry packages; "
            "in a checkout of traceviz, run `pip install '.[otel]'`"
        ) from None
