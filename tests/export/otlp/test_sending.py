"""Sending a whole run: where it goes, the standard variables, and what is said on failure."""

import shutil
import socket
import ssl
import subprocess
import sys

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from tests.export.otlp.receiver import Receiver, exported
from tests.redaction.planted import noise
from tests.support.places import SAMPLES
from tests.support.processes import run
from traceviz.export.options import ExportError, no_progress
from traceviz.export.otlp import finished_run
from traceviz.export.otlp.finished_run import send_spans
from traceviz.export.otlp.settings import timeout_s
from traceviz.run import Run

SAMPLE = SAMPLES / "SHOP-212"


def partial(**fields):
    return 200, {}, ExportTraceServiceResponse(partial_success=fields).SerializeToString()


def send(url):
    return send_spans(Run.open(SAMPLE), url, no_progress, content=False)


def failure(url):
    with pytest.raises(ExportError) as caught:
        send(url)
    return str(caught.value)


@pytest.mark.parametrize(
    ("given", "path"),
    [("", "/v1/traces"), ("/v1/traces", "/v1/traces"), ("/otel/?a=1", "/otel/v1/traces?a=1")],
)
def test_the_backend_gets_what_the_file_holds(receiver, given, path):
    assert send(receiver.url + given) == len(receiver.spans)
    assert receiver.spans == exported(SAMPLE)
    assert receiver.requests[0][0] == path


def test_the_command_sends_a_slice_under_the_same_ids_and_says_so(receiver):
    finished = run("export", SAMPLE, "--endpoint", receiver.url, "--turns", "2:2")
    assert finished.returncode == 0, finished.stderr
    assert {span.id for span in receiver.spans} < {span.id for span in exported(SAMPLE)}
    assert "a slice" in receiver.spans[0]["traceviz.notes"][0]


def test_the_standard_variables(receiver, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=other")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_HEADERS", "x-team=dev%20tools")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf")
    monkeypatch.setenv("OTEL_SERVICE_NAME", "night-shift")
    send(receiver.url)
    [(_, headers)] = receiver.requests
    assert (headers["x-team"], headers["content-encoding"]) == ("dev tools", "gzip")
    assert b"night-shift" in receiver.bodies[0]


@pytest.mark.parametrize(("value", "seconds"), [("", 10), ("5", 5), ("2500", 2.5)])
def test_the_timeout_in_either_unit(monkeypatch, value, seconds):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", value)
    assert timeout_s() == seconds


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("PROTOCOL", "grpc"),
        ("COMPRESSION", "zstd"),
        ("TIMEOUT", "soon"),
        ("CERTIFICATE", "missing.pem"),
        ("CLIENT_KEY", __file__),
        ("HEADERS", "authorization: hush"),
        ("HEADERS", "authorization=hush%0Amore"),
    ],
)
def test_a_variable_that_cannot_be_used_is_named(receiver, monkeypatch, setting, value):
    monkeypatch.setenv(f"OTEL_EXPORTER_OTLP_{setting}", value)
    message = failure(receiver.url)
    assert f"OTEL_EXPORTER_OTLP_{setting}" in message
    assert "hush" not in message
    assert receiver.requests == []


@pytest.mark.parametrize("url", ["", "no-scheme:4318", "http://", "http://[", "file:///x"])
def test_an_endpoint_that_is_no_url(url):
    assert "must be an HTTP URL" in failure(url)


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ((401, {}, b"hush"), "401 Unauthorized; put its credentials"),
        ((404, {}, b""), "404 Not Found"),
        ((307, {"location": "/elsewhere"}, b""), "307"),
        ((200, {"content-type": "text/html"}, b"<p>Sign in"), "a web page"),
        (partial(rejected_spans=2), "rejected 2 spans"),
    ],
)
def test_a_refusal_is_told_without_credentials(receiver, answer, told):
    receiver.answer = answer
    message = failure(receiver.url.replace("//", "//me:hush@") + "/hush?key=hush")
    assert told in message
    assert "hush" not in message
    assert len(receiver.requests) == 1


def test_a_partial_success_is_explained_and_holds_back_no_other_request(receiver, monkeypatch):
    monkeypatch.setattr(finished_run, "REQUEST_BYTES", 5000)
    secret = "ghp_" + noise(36)
    receiver.answer = partial(rejected_spans=1, error_message=f"too old\nfor {secret}")
    message, rejected = failure(receiver.url), len(receiver.requests)
    assert receiver.spans == exported(SAMPLE)
    assert rejected > 1
    assert "rejected 1 span: too old for " in message
    assert f"{len(receiver.spans) - rejected} taken and {rejected} rejected" in message
    assert secret not in message


def test_a_warning_from_the_backend_is_passed_on_once(receiver, monkeypatch, caplog):
    monkeypatch.setattr(finished_run, "REQUEST_BYTES", 5000)
    receiver.answer = partial(error_message="nearly over quota")
    assert send(receiver.url) == len(receiver.spans)
    assert caplog.text.count("nearly over quota") == 1


def test_a_netrc_file_does_not_replace_the_given_credentials(receiver, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "Authorization=Bearer%20given")
    send(receiver.url)
    assert receiver.requests[0][1]["authorization"] == "Bearer given"


def test_a_backend_that_is_down_or_hangs(receiver, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "300")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        assert failure(f"{url}/hush").startswith(f"cannot reach {url}: ")
    receiver.awake.clear()
    assert "cannot reach" in failure(receiver.url)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_a_private_certificate(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    more = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *more], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    receiver = Receiver(tls)
    try:
        with monkeypatch.context() as briefly:
            briefly.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "500")
            assert "cannot reach" in failure(receiver.url)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_CERTIFICATE", str(certificate))
        assert send(receiver.url) == len(receiver.spans)
    finally:
        receiver.stop()


def test_without_the_extra_the_way_out_is_one_line(receiver, tmp_path):
    program = (
        "import sys; sys.modules['opentelemetry'] = None\n"
        "from traceviz.__main__ import main; main()"
    )
    command = [sys.executable, "-c", program, "serve", tmp_path, "--otlp-endpoint", receiver.url]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=60)
    [told] = finished.stderr.splitlines()
    assert finished.returncode != 0
    assert "pip install '.[otel]'" in told
