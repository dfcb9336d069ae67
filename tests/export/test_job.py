"""A large export shares its work with a second process, and comes out the same."""

import json
import re
import subprocess
import sys
from io import BytesIO

import pytest

from tests.export.test_page import restored
from traceviz.export import job
from traceviz.export.formats import write_export
from traceviz.export.options import Options
from traceviz.sources.source import open_source

SECRET = "wq7Lr2Zx9Tb4Kc8Vn3Hd"


@pytest.fixture
def transcript(tmp_path):
    """Only its bookkeeping, which is not exported, gives away a secret and a user name."""
    common = {"sessionId": "s", "timestamp": "2025-01-01T00:00:00Z"}
    said = {"role": "user", "content": f"is {SECRET} the one that annika gave me?"}
    lines = [
        {**common, "type": "user", "uuid": "a", "parentUuid": None, "message": said},
        {**common, "type": "progress", "uuid": "b", "data": {"env": f"API_KEY={SECRET}"}},
        {**common, "type": "progress", "uuid": "c", "data": {"path": "/home/annika/.bashrc"}},
    ]
    path = tmp_path / "session.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


@pytest.fixture
def started(monkeypatch):
    """The processes that have been started, on a machine with two cores."""
    processes, start = [], job.start_worker

    def start_and_note(module):
        processes.append(start(module))
        return processes[-1]

    monkeypatch.setattr(job, "core_count", lambda: 2)
    monkeypatch.setattr(job, "start_worker", start_and_note)
    return processes


def exported(path, form):
    out = BytesIO()
    write_export(open_source(path), Options(format=form), out)
    return out.getvalue()


def trace_in(page):
    return b"".join(b"".join(restored(page)).split(b"\x1e")[::2])


def test_a_small_run_starts_no_process(transcript, started):
    exported(transcript, "html")
    assert started == []


def test_what_a_worker_finds_is_redacted(transcript, started, monkeypatch):
    alone = exported(transcript, "jsonl")
    assert SECRET.encode() not in alone
    assert b"annika" not in alone
    monkeypatch.setattr(job, "WORTHWHILE_BYTES", 0)
    monkeypatch.setattr("traceviz.export.collect_secrets._scan", lambda *_: None)
    assert exported(transcript, "jsonl") == alone
    assert len(started) == 1


def test_a_worker_makes_the_same_reports(transcript, started, monkeypatch):
    alone = re.findall(rb'class="part">.*', exported(transcript, "html"))
    monkeypatch.setattr(job, "WORTHWHILE_BYTES", 0)
    monkeypatch.setattr("traceviz.export.page.document._rest", None)
    page = exported(transcript, "html")
    assert re.findall(rb'class="part">.*', page) == alone != []
    assert [process.returncode is not None for process in started] == [True, True]
    assert trace_in(page) == exported(transcript, "jsonl")


@pytest.mark.parametrize("form", ["jsonl", "html"])
def test_the_work_of_a_worker_that_dies_is_done_anyway(transcript, started, monkeypatch, form):
    alone = exported(transcript, "jsonl")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    dying = [sys.executable, "-c", ""]
    monkeypatch.setattr(job, "WORTHWHILE_BYTES", 0)
    monkeypatch.setattr(job, "start_worker", lambda _: subprocess.Popen(dying, **pipes))
    result = exported(transcript, form)
    assert (trace_in(result) if form == "html" else result) == alone


def test_an_export_that_is_given_up_ends_its_worker(transcript, started, monkeypatch):
    def give_up(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(job, "WORTHWHILE_BYTES", 0)
    with pytest.raises(KeyboardInterrupt):
        write_export(open_source(transcript), Options(), BytesIO(), give_up)
    assert [process.returncode is not None for process in started] == [True]
