"""Bad input and a recorder that falls behind: what is lost is counted, and the rest is kept."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.capture.acp.scripts import opening, prompt, recorded, say, stop, update
from tests.support.processes import eventually
from traceviz import splitting
from traceviz.capture.acp import routing
from traceviz.capture.acp.frames import Frame, FrameKind, FrameSender, Stream, read_frames

LOST = "loss: 1 update could not be recorded"


def test_how_the_bytes_are_cut_does_not_matter():
    steps = [*opening(), prompt(1), say("é🙂"), stop(1)]
    lines = [(who, json.dumps(what, ensure_ascii=False).encode() + b"\r\n") for who, what in steps]
    bytewise = [(who, bytes([byte])) for who, line in lines for byte in line]
    assert recorded(*bytewise[:-2]).story == ["user: Fix it", "agent: é🙂", "completed"]


def test_text_that_is_not_quite_unicode_is_kept():
    broken = json.dumps(say("a?")[1]).encode().replace(b"?", b"\xff") + b"\n"
    trace = recorded(*opening(), prompt(1), ("agent", broken), say("\ud83d"), say("\ude42"))
    assert trace.parsed.replies == ["a\ufffd🙂"]


def test_an_agents_stray_output_is_a_runtime_line():
    trace = recorded(*opening(), ("agent", "Loading..."))
    assert trace.lines("runtime")[0]["message"] == {"label": "stdout", "content": "Loading..."}


@pytest.mark.parametrize(
    "bad",
    [
        ("agent", {"method": "session/update", "params": None}),
        ("agent", "[" * 100_000),
        ("agent", {"id": [], "result": {}}),
        update("tool_call"),
        update("terminal_output_chunk", terminalId="t", data="A"),
    ],
    ids=range(5),
)
def test_a_malformed_message_costs_no_other(bad, caplog):
    trace = recorded(*opening(), prompt(1), bad, say("a"), stop(1))
    assert trace.story == ["user: Fix it", LOST, "agent: a", "completed"]
    assert "forwarded but not recorded" in caplog.text


def test_a_line_that_is_too_long_is_announced(monkeypatch):
    monkeypatch.setattr(splitting, "MAX_LINE_BYTES", 1000)
    monkeypatch.setattr(splitting, "BATCH_BYTES", 100)
    trace = recorded(*opening(), prompt(1), say("x" * 1000), say("a"), stop(1))
    assert trace.story == ["user: Fix it", LOST, "agent: a", "completed"]


def test_no_prompt_waits_for_an_ending_that_was_lost():
    gap = Frame(FrameKind.GAP, Stream.AGENT, 0, b"1")
    trace = recorded(*opening(), prompt(1), ("agent", b'{"id'), gap, prompt(2, "B"), stop(2))
    assert trace.story == ["user: Fix it", LOST, "interrupted", "user: B", "completed"]


def test_only_the_newest_lines_wait_for_a_first_session(monkeypatch):
    monkeypatch.setattr(routing, "MAX_EARLY_BYTES", 1000)
    trace = recorded(*(("stderr", str(number)) for number in range(50)), *opening())
    kept = [int(line["message"]) for line in trace.lines("stderr")]
    assert kept == list(range(trace.lines("updates_dropped")[0]["message"]["count"], 50))


def test_a_frame_is_in_the_pipe_before_its_bytes_are_forwarded():
    reading, writing = os.pipe()
    sender = FrameSender(writing)
    sender.copy(Stream.AGENT, b"last words")
    os.close(writing)  # As a kill would.
    with open(reading, "rb") as pipe:
        assert [frame.data for frame in read_frames(pipe)] == [b"last words"]
    sender.finish(20)


def test_a_stalled_recorder_loses_whole_lines_and_holds_up_nothing():
    reading, writing = os.pipe()
    sender = FrameSender(writing, max_bytes=1000)
    first = b"x" * 2**20 + b"\nbeg"  # More than the pipe holds.
    for data in (first, b"un\nlost\nto"):
        sender.copy(Stream.AGENT, data)
    with open(reading, "rb") as pipe, ThreadPoolExecutor() as pool:
        frames = pool.submit(lambda: list(read_frames(pipe)))
        eventually(lambda: sender._backlog == 0)
        sender.copy(Stream.AGENT, b"rn\nkept\n")
        sender.finish(20)
        os.close(writing)
        assert [(frame.kind, frame.data) for frame in frames.result()] == [
            (FrameKind.BYTES, first),
            (FrameKind.GAP, b"3"),
            (FrameKind.BYTES, b"kept\n"),
        ]
