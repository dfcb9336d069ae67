"""Converts our spans to the OpenTelemetry SDK's objects, and to OTLP JSON."""

from base64 import b64decode
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import msgspec
from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, Status, StatusCode, TraceFlags

from traceviz.export.otlp.spans import Span

_SCOPE = InstrumentationScope("traceviz", version("traceviz"))
_SAMPLED = TraceFlags(TraceFlags.SAMPLED)
# As objects, spans take more than ten times the memory of their JSON.
_AT_ONCE = 200


def sdk_spans(spans: Sequence[Span]) -> list[ReadableSpan]:
    # `Resource.create` would add a random instance id, and no two exports would be alike.
    resource = Resource({"service.name": "traceviz"}).merge(OTELResourceDetector().detect())
    return [_sdk_span(span, resource) for span in spans]


def json_line(spans: Sequence[Span]) -> bytes:
    """Encode the spans as one request, a few at a time to save memory."""
    request, encoded = _request(spans[:_AT_ONCE])
    for start in range(_AT_ONCE, len(spans), _AT_ONCE):
        encoded.extend(_request(spans[start : start + _AT_ONCE])[1])
    return msgspec.json.encode(request) + b"\n"


def _request(spans: Sequence[Span]) -> tuple[dict[str, Any], list[msgspec.Raw]]:
    """Return a request, and the list within it of its spans, which are already encoded.

    OTLP departs from protobuf's JSON in two ways: enums are numbers, and ids are hex.
    """
    request = MessageToDict(encode_spans(sdk_spans(spans)), use_integers_for_enums=True)
    scope = request["resourceSpans"][0]["scopeSpans"][0]
    for span in scope["spans"]:
        for key in span.keys() & {"traceId", "spanId", "parentSpanId"}:
            span[key] = b64decode(span[key]).hex()
    scope["spans"] = [msgspec.Raw(msgspec.json.encode(span)) for span in scope["spans"]]
    return request, scope["spans"]


def _sdk_span(span: Span, resource: Resource) -> ReadableSpan:
    def context(span_id: int) -> SpanContext:
        return SpanContext(span.trace_id, span_id, is_remote=False, trace_flags=_SAMPLED)

    failed = "error.type" in span.attributes
    return ReadableSpan(
        span.name,
        context(span.id),
        None if span.parent_id is None else context(span.parent_id),
        resource,
        span.attributes,
        [Event(each.name, each.attributes, each.time_ns) for each in span.events],
        status=Status(StatusCode.ERROR, span.error) if failed else Status(),
        start_time=span.start_ns,
        end_time=span.end_ns,
        instrumentation_scope=_SCOPE,
    )
