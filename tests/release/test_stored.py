"""What a release stored still opens whole, and an import that it began can be finished."""

import json
import shutil
from operator import itemgetter

import pytest

from tests.release.kept import KEPT, key_paths, only
from tests.support.processes import run_json


def each_kept(pattern):
    folders = sorted(path.parent for path in KEPT.glob(pattern))
    assert folders
    return pytest.mark.parametrize("kept", folders, ids=lambda it: f"{it.parent.name}/{it.name}")


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def check_answers(trace, kept):
    for question in ("stats", "events"):
        released = read_lines(kept / f"{question}.jsonl")
        if question == "stats" and released[0]["outcome"] == "cancelled":
            released[0]["status"] = "idle"  # A correction: being cancelled is no failure.
        assert only(run_json(question, trace), released) == released


@each_kept("*/*/trace.jsonl")
def test_stats_and_events_keep_every_key_and_value(kept):
    check_answers(kept / "trace.jsonl", kept)


@each_kept("*/*/trace.jsonl")
def test_the_diagnosis_keeps_its_keys_and_findings(kept):
    """Its wording and scores may change, and it may find more."""
    [released] = read_lines(kept / "diagnose.jsonl")
    [today] = run_json("diagnose", kept / "trace.jsonl")
    if kept.name == "export-slice":  # A correction: a slice's scores passed for the run's.
        released["history"], released["trend"]["windows"] = [], []
    assert key_paths(released) - key_paths(today) == set()
    place = itemgetter("kind", "firstEvent", "lastEvent")
    assert set(map(place, released["findings"])) - set(map(place, today["findings"])) == set()


@each_kept("*/import-*/whole")
def test_importing_again_completes_a_trace_that_the_release_began(kept, tmp_path):
    half = (kept.with_name(f"{kept.name}-half") / "trace.jsonl").read_bytes()
    trace = tmp_path / "traces" / json.loads(half.splitlines()[0])["issueId"] / "trace.jsonl"
    trace.parent.mkdir(parents=True)
    trace.write_bytes(half)
    transcripts = shutil.copytree(kept / "whole", tmp_path / "transcripts")

    [imported] = run_json("import", transcripts, "--dir", tmp_path / "traces")
    assert imported["path"] == str(trace)
    assert trace.read_bytes().startswith(half)
    check_answers(trace, kept)
    sources = [tuple(line["traceviz"]["source"]) for line in read_lines(trace)]
    assert len(sources) == len(set(sources))
    released = [line["traceviz"]["source"] for line in read_lines(kept / "trace.jsonl")]
    assert {source[:2] for source in sources} >= {tuple(source[:2]) for source in released}


@each_kept("*/import-*/whole")
def test_importing_again_adds_nothing_to_a_trace_that_the_release_finished(kept, tmp_path):
    whole = (kept / "trace.jsonl").read_bytes()
    trace = tmp_path / json.loads(whole.splitlines()[0])["issueId"] / "trace.jsonl"
    trace.parent.mkdir()
    trace.write_bytes(whole)
    [imported] = run_json("import", kept / "whole", "--dir", tmp_path)
    assert (imported["path"], trace.read_bytes()) == (str(trace), whole)
