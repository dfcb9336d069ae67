"""Output of terminals that the client runs (version 1) or the agent reports (version 2)."""

import pytest

from tests.capture.acp.scripts import (
    answer,
    ask,
    b64,
    opening,
    prompt,
    recorded,
    state,
    stop,
    update,
)
from traceviz.capture.acp.terminals import BREAK

SHOWN = {"toolCallId": "c1", "content": [{"type": "terminal", "terminalId": "t1"}]}
CREATED = [
    ask("agent", 1, "terminal/create", command="make", args=["all of it"]),
    answer("client", 1, terminalId="t1"),
]
EXITED = [
    ask("agent", 1, "terminal/wait_for_exit", terminalId="t1"),
    answer("client", 1, exitCode=2),
]


def polled(*outputs, **more):
    request = ask("agent", 1, "terminal/output", terminalId="t1")
    return [s for each in outputs for s in (request, answer("client", 1, output=each, **more))]


def chunk(data):
    return update("terminal_output_chunk", terminalId="t1", data=b64(data))


@pytest.mark.parametrize(
    ("snapshots", "output"),
    [
        (["a\nb", "a\nb", "a\nb\nc"], "a\nb\nc"),
        (["y\n" * 900, "y\n" * 1000], "y\n" * 1000),
        (["step one\nstep two\n", "step two\nstep three\n"], "step one\nstep two\nstep three\n"),
        (["step one\n", "step nine\n"], f"step one\n{BREAK}step nine\n"),
    ],
    ids=["growing", "repetitive", "sliding", "apart"],
)
def test_polled_output_is_written_once(snapshots, output):
    steps = *CREATED, update("tool_call", **SHOWN), *polled(*snapshots), *EXITED
    (call,) = recorded(*opening(), prompt(1), *steps, stop(1)).parsed.calls
    assert (call["output"], call["exitCode"]) == (output, 2)


def test_output_waits_for_the_call_that_shows_it():
    steps = *CREATED, *EXITED, *polled("end", truncated=True), update("tool_call", **SHOWN)
    (call,) = recorded(*opening(), prompt(1), *steps, stop(1)).parsed.calls
    assert (call["output"], call["exitCode"]) == (f"{BREAK}end", 2)


def test_a_terminal_that_no_call_shows_has_its_own_row():
    run = (
        *CREATED,
        *EXITED,
        *polled("no rule"),
        ask("agent", 2, "terminal/release", terminalId="t1"),
    )
    rows = recorded(*opening(), prompt(1), *run, *run, stop(1)).parsed.of_kind("notification")
    told = [(row["text"], row["detail"], row["exitCode"]) for row in rows]
    assert told == [("Terminal: make 'all of it'", "no rule", 2)] * 2


def test_base64_is_decoded_across_chunks_before_it_is_redacted():
    token = "ghp" + "_" + "aB3dE5gH7" * 4
    data = f"é {token}\nlast".encode()
    trace = recorded(
        *(*opening(2), prompt(1), state("running"), update("tool_call_update", **SHOWN)),
        *(chunk(data[:1]), chunk(data[1:20]), chunk(data[20:-2])),
        update("terminal_update", terminalId="t1", output={"data": b64(data)}),
        update("terminal_update", terminalId="t1", exitStatus={"exitCode": 1}),
    )
    (call,) = trace.parsed.calls
    assert (call["output"], call["exitCode"]) == ("é [REDACTED:github-token]\nlast", 1)


def test_output_goes_on_after_its_turn_was_cancelled():
    trace = recorded(
        *(*opening(2), prompt(1), state("running"), update("tool_call_update", **SHOWN)),
        *(chunk("1\n"), state("idle", stopReason="cancelled"), chunk("2")),
    )
    (call,) = trace.parsed.calls
    assert (call["status"], call["output"]) == ("unfinished", "1\n2")
