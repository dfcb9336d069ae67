"""The forwarder's queue, against a backend that fails."""

import pytest

from tests.support.processes import PATIENCE_S, eventually
from traceviz.export.otlp import outbox as outbox_module
from traceviz.export.otlp.backend import Backend, DeliveryError
from traceviz.export.otlp.outbox import Outbox
from traceviz.export.otlp.spans import Span

# A wait longer than the timeout leaves the retrying to the outbox.
BUSY = 503, {"retry-after": "3600"}, b""
FINE = 200, {}, b""


def batch(number):
    return [Span(1, number, None, str(number), 1, 2, {})]


@pytest.fixture
def outbox(receiver, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "600000")
    outbox = Outbox(Backend(receiver.url), max_bytes=2 * batch(1)[0].size, first_wait_s=0.01)
    yield outbox
    outbox.close(0)


def test_an_outage_is_told_once_and_costs_only_what_overflowed(
    receiver, outbox, caplog, monkeypatch
):
    monkeypatch.setattr(outbox_module, "LONGEST_PAUSE_S", 0)
    receiver.answer = BUSY
    outbox.put(batch(1))
    eventually(lambda: len(receiver.requests) > 2)
    for number in range(2, 7):
        outbox.put(batch(number))
    receiver.answer = FINE
    eventually(lambda: len(receiver.spans) == 3)
    assert [span.name for span in receiver.spans] == ["1", "5", "6"]
    assert caplog.text.count("kept, and tried again") == 1
    assert "lost 3 spans while the queue was full" in caplog.text


def test_a_refused_batch_does_not_hold_up_the_next(receiver, outbox, caplog):
    receiver.answer = 400, {}, b""
    outbox.put(batch(1))
    eventually(lambda: "lost 1 span: " in caplog.text)
    receiver.answer = FINE
    outbox.put(batch(2))
    outbox.close(PATIENCE_S)
    assert [span.name for span in receiver.spans] == ["2"]
    assert "stopped with" not in caplog.text


@pytest.mark.parametrize("asked", ["3600", "Fri, 01 Jan 2500 00:00:00 GMT"])
def test_a_pause_that_the_backend_asks_for_is_kept(receiver, outbox, monkeypatch, asked):
    waits = []
    wait_for = outbox._state.wait_for
    monkeypatch.setattr(
        outbox._state, "wait_for", lambda test, s=None: waits.append(s) or wait_for(test, s)
    )
    receiver.answer = 429, {"retry-after": asked}, b""
    outbox.put(batch(1))
    eventually(lambda: outbox_module.LONGEST_PAUSE_S in waits)
    assert len(receiver.requests) == 1


@pytest.mark.parametrize("asked", ["", "soon", "nan", "9" * 400, "1 Jan 99999 00:00 GMT"], ids=len)
def test_a_pause_that_cannot_be_read_is_none(receiver, asked):
    receiver.answer = 400, {"retry-after": asked}, b""
    with pytest.raises(DeliveryError) as caught:
        Backend(receiver.url).send(batch(1))
    assert caught.value.pause_s == 0
