"""A permission request is a wait, also in a recording that does not mark it as one."""

import pytest

from tests.capture.acp import scripts
from tests.support.lines import call, line, prompt, result
from tests.support.parsing import parse, parse_bytes

ASKED = line("runtime", {"label": "session/request_permission", "content": "make"})


def answered(call_id):
    return line("approval_required", {"request": {"toolCall": {"toolCallId": call_id}}})


def test_a_recording_marks_the_wait_and_its_end():
    pending = (
        scripts.update("tool_call", toolCallId="c1"),
        scripts.update("tool_call", toolCallId="c2"),
    )
    request = scripts.ask("agent", 1, "session/request_permission", toolCall={"toolCallId": "c1"})
    allowed = scripts.answer("client", 1, outcome={"optionId": "yes"})
    ran = scripts.update("tool_call_update", toolCallId="c1", status="completed")
    trace = scripts.recorded(*scripts.opening(), scripts.prompt(1), *pending, request, allowed, ran)
    assert trace.parsed.calls[0]["durationMs"] == 1000
    until_asked = trace.data[: trace.data.index(b'{"type":"approval_required"')]
    assert parse_bytes(until_asked).stats["waitingFor"] == "permission"


def test_an_unanswered_request_is_a_wait():
    assert parse(prompt(), call("a"), ASKED).stats["waitingFor"] == "permission"


@pytest.mark.parametrize(("call_id", "durations"), [("a", [1000, 64_000]), ("b", [64_000, 2000])])
def test_the_wait_is_taken_from_the_call_that_the_answer_names(call_id, durations):
    asking = prompt(), call("a"), call("b"), ASKED, 60, answered(call_id)
    assert parse(*asking).stats["waitingFor"] is None
    trace = parse(*asking, result("a"), result("b"))
    assert [each["durationMs"] for each in trace.calls] == durations


def test_an_answer_with_no_recorded_request_takes_no_time_away():
    trace = parse(prompt(), call("a"), 60, answered("a"), result("a"))
    assert trace.calls[0]["durationMs"] == 62_000
