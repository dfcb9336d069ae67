"""An OTLP/HTTP receiver on loopback, and spans decoded with opentelemetry-proto."""

import gzip
import json
import threading
from base64 import b64encode
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from traceviz.export.options import no_progress
from traceviz.export.otlp.finished_run import write_spans
from traceviz.run import Run


@dataclass
class Seen:
    name: str
    trace_id: bytes
    id: bytes
    parent_id: bytes
    start_ns: int
    end_ns: int
    is_error: bool
    message: str
    attributes: dict
    events: list

    def __getitem__(self, key):
        return self.attributes.get(key)


def _plain(value):
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [_plain(each) for each in value.array_value.values]
    return getattr(value, kind)


def spans_of(request):
    return [
        Seen(
            span.name,
            span.trace_id,
            span.span_id,
            span.parent_span_id,
            span.start_time_unix_nano,
            span.end_time_unix_nano,
            span.status.code == span.status.STATUS_CODE_ERROR,
            span.status.message,
            {each.key: _plain(each.value) for each in span.attributes},
            [event.name for event in span.events],
        )
        for resource in request.resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]


def written(path, content=False):
    out = BytesIO()
    write_spans(Run.open(path), out, no_progress, content=content)
    return out.getvalue()


def decoded(data):
    """Protobuf's own JSON has ids in base64, and would misread hex."""
    spans = []
    for line in data.splitlines():
        request = json.loads(line)
        for span in request["resourceSpans"][0]["scopeSpans"][0]["spans"]:
            for key in span.keys() & {"traceId", "spanId", "parentSpanId"}:
                span[key] = b64encode(bytes.fromhex(span[key])).decode()
        spans += spans_of(ParseDict(request, ExportTraceServiceRequest()))
    return spans


def exported(path, content=False):
    return decoded(written(path, content))


def of_kind(spans, kind):
    return [span for span in spans if span["traceviz.kind"] == kind]


def tree(spans, parent_id=b"", depth=0):
    own = [span for span in spans if span.parent_id == parent_id]
    return [line for s in own for line in ["  " * depth + s.name, *tree(spans, s.id, depth + 1)]]


def tokens_in(spans):
    keys = "gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens"
    return sum(span[key] or 0 for span in spans for key in keys)


class Receiver:
    """Gives `answer`, a status, headers and a body; but only once `awake` is set."""

    def __init__(self, tls=None):
        self.requests, self.bodies = [], []
        self.answer = 200, {}, b""
        self.awake = threading.Event()
        self.awake.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                status, headers, answer = receiver.answer
                receiver.requests.append((self.path, self.headers))
                receiver.awake.wait()
                if status == 200:
                    is_packed = self.headers["content-encoding"] == "gzip"
                    receiver.bodies.append(gzip.decompress(body) if is_packed else body)
                self.send_response(status)
                for name, value in {**headers, "content-length": str(len(answer))}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # A client that gave up.
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    @property
    def spans(self):
        requests = map(ExportTraceServiceRequest.FromString, list(self.bodies))
        return [span for request in requests for span in spans_of(request)]

    def stop(self):
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()
