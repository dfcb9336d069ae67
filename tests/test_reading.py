import gzip
import sys

import pytest

import traceviz
from tests.support.lines import append, call, done, encode, prompt, result, say
from tests.support.places import SAMPLES
from traceviz import TraceEmitter, TracevizError, read_trace
from traceviz.sources import source

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

RUN = [prompt("Fix it"), call("c1"), result("c1", "built"), say("Done"), done()]


def test_every_public_name_is_there():
    assert all(callable(getattr(traceviz, name)) for name in traceviz.__all__)


def test_what_the_emitter_writes_reads_back(tmp_path):
    with TraceEmitter(tmp_path) as emitter:
        for update in RUN:
            emitter.emit("ENG/1", "ENG-1", update)
    with read_trace(emitter.trace_path("ENG/1")) as trace:
        assert (trace.stats.issue_id, trace.stats.identifier) == ("ENG/1", "ENG-1")
        assert trace.stats.status == "completed"
        assert [event.kind for event in trace.events] == [
            *("turn_started", "message", "tool_call", "message", "turn_completed")
        ]
        assert trace.events[2].output == "built"
        assert [event.text for event in trace.events[1::2]] == ["Fix it", "Done"]
        assert trace.warnings == []


@pytest.mark.parametrize(
    ("sample", "status", "outcome", "turns", "failed", "unfinished"),
    [
        ("SHOP-207", "completed", "completed", 1, 0, 0),
        ("SHOP-212", "completed", "completed", 2, 2, 0),
        ("SHOP-219", "failed", "interrupted", 1, 0, 1),
    ],
)
def test_samples(sample, status, outcome, turns, failed, unfinished):
    stats = read_trace(SAMPLES / sample).stats
    assert (stats.status, stats.outcome, stats.total_turns) == (status, outcome, turns)
    assert (stats.failed_tool_calls, stats.unfinished_tool_calls) == (failed, unfinished)


@pytest.mark.parametrize("compress", [gzip.compress, zstd.compress])
def test_compression_is_known_by_content_and_may_come_in_parts(tmp_path, compress):
    data = encode(RUN)
    (tmp_path / "plain").write_bytes(data)
    (tmp_path / "packed").write_bytes(compress(data[:100]) + compress(data[100:]))
    assert read_trace(tmp_path / "packed").events == read_trace(tmp_path / "plain").events


def test_a_compressed_file_that_is_cut_off_gives_what_it_holds(tmp_path):
    (tmp_path / "t.gz").write_bytes(gzip.compress(encode(RUN))[:-8])
    trace = read_trace(tmp_path / "t.gz")
    assert len(trace.events) == 5
    assert "damaged or cut off" in trace.warnings[0]


def test_a_file_that_expands_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_SPOOL_BYTES", 2**20)
    (tmp_path / "t.gz").write_bytes(gzip.compress(bytes(2**22)))
    with pytest.raises(TracevizError, match="limited to 1 MiB"):
        read_trace(tmp_path / "t.gz")


def test_events_outlive_the_file(tmp_path):
    trace = read_trace(append(tmp_path / "trace.jsonl", RUN))
    (tmp_path / "trace.jsonl").unlink()
    assert trace.events[3].text == "Done"


def test_an_open_turn_is_running_only_while_it_is_recent(tmp_path):
    recent = read_trace(append(tmp_path / "new.jsonl", RUN[:2]))
    (tmp_path / "old.jsonl").write_bytes(encode(RUN[:2]))
    old = read_trace(tmp_path / "old.jsonl")
    assert (recent.stats.status, recent.events[2].status) == ("running", "running")
    assert (recent.stats.running_tool_calls, recent.stats.unfinished_tool_calls) == (1, 0)
    assert (old.stats.status, old.stats.outcome) == ("idle", "stale")
    assert (old.events[2].status, old.stats.unfinished_tool_calls) == ("unfinished", 1)
