import zipfile

import pytest

from tests.support.lines import done, encode, prompt, say
from traceviz import read_trace
from traceviz.errors import TracevizError
from traceviz.sources import source

TRACE = encode([prompt(), *(say(f"Part {number}") for number in range(200)), done()])


def zipped(tmp_path, files):
    with zipfile.ZipFile(tmp_path / "report", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return tmp_path / "report"


@pytest.mark.parametrize(
    "files",
    [
        {"run.txt": TRACE},
        {"T-1/": b"", "T-1/trace.jsonl": TRACE, "__MACOSX/T-1/._trace.jsonl": b"\0", "a.png": b"x"},
        {"../../trace.jsonl": TRACE},
    ],
)
def test_the_trace_in_a_zip_opens(tmp_path, files):
    trace = read_trace(zipped(tmp_path, files))
    assert (trace.stats.status, trace.warnings) == ("completed", [])
    assert [path.name for path in tmp_path.iterdir()] == ["report"]


def test_files_that_are_passed_over_are_announced(tmp_path):
    trace = read_trace(zipped(tmp_path, {"s.jsonl": TRACE, "s/subagents/a.jsonl": b""}))
    assert trace.warnings == ["1 other file in the zip went unread; unzip it for subagents"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "the zip is empty"),
        ({"a.jsonl": TRACE, "b.jsonl": TRACE}, r"holds 2 files, not one trace \(a.jsonl, b.jsonl"),
        ({"run.html": b"<!doctype html>\n<html>"}, "open it in a browser"),
    ],
)
def test_a_zip_without_one_trace_is_refused(tmp_path, files, cause):
    with pytest.raises(TracevizError, match=cause):
        read_trace(zipped(tmp_path, files))


def test_damage_anywhere_is_named(tmp_path):
    path = zipped(tmp_path, {"a.jsonl": TRACE})
    whole = path.read_bytes()
    for broken in (whole[:-30], whole[:60] + b"\xff" * 40 + whole[100:]):
        path.write_bytes(broken)
        with pytest.raises(TracevizError, match="damaged or cut off"):
            read_trace(path)


def test_a_zip_expands_only_up_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_SPOOL_BYTES", 10_000)
    with pytest.raises(TracevizError, match="is limited to"):
        read_trace(zipped(tmp_path, {"a.jsonl": TRACE}))
