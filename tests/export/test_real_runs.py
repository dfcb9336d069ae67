"""An export of a real run keeps its figures, its findings and its ordinary text."""

import difflib
import re

import msgspec
import pytest

from tests.support.corpus import RUNS
from tests.support.exports import export, exported_trace
from traceviz import read_trace
from traceviz.run import Run

every_run = pytest.mark.parametrize("path", RUNS)


def figures(trace):
    names = "format", "title", "project", "workspace", "branch", "forked_from", "resume_command"
    return msgspec.structs.replace(trace.stats, **dict.fromkeys(names))


def flat(events):
    for event in events:
        yield event
        yield from flat(getattr(event, "nested_events", ()))


def texts(event):
    fields = [getattr(event, name, None) for name in ("text", "output", "detail", "input", "diffs")]
    return re.split(r"\s+|\\n", msgspec.json.encode(fields).decode())


def outline(trace):
    names = "id", "kind", "timestamp", "status", "tool_name", "duration_ms", "exit_code", "usage"
    return [[getattr(event, name, None) for name in names] for event in flat(trace.events)]


def findings(path):
    found = Run.open(path).diagnosis().findings
    return [(each.kind, each.first_event, each.last_event, each.time_lost_ms) for each in found]


@every_run
@pytest.mark.parametrize("shape_only", [False, True], ids=["whole", "shape"])
def test_figures_events_and_findings_are_the_sources(path, shape_only, tmp_path):
    source, exported = read_trace(path), exported_trace(path, tmp_path, shape_only=shape_only)
    assert figures(exported) == figures(source)
    assert outline(exported) == outline(source)
    assert findings(tmp_path / "exported.jsonl") == findings(path)


@every_run
def test_only_personal_words_and_images_are_lost(path, tmp_path):
    assert export(path)[1].removed.keys() <= {"home-folder", "user", "email", "image"}
    events = zip(
        flat(read_trace(path).events), flat(exported_trace(path, tmp_path).events), strict=True
    )
    for before, after in ((texts(ours), texts(theirs)) for ours, theirs in events):
        for tag, _, _, start, stop in difflib.SequenceMatcher(None, before, after).get_opcodes():
            if tag != "equal":
                assert re.search(r"~|\[REDACTED:(user|email|image)", " ".join(after[start:stop]))


@every_run
def test_the_turns_one_by_one_add_up_to_the_run(path, tmp_path):
    whole = read_trace(path).stats
    numbers = range(1, whole.total_turns + 1)
    parts = [exported_trace(path, tmp_path, turns=str(number)).stats for number in numbers]
    assert [part.total_turns for part in parts] == [1] * whole.total_turns
    for name in ("tool_calls", "failed_tool_calls", "unfinished_tool_calls"):
        assert sum(getattr(part, name) for part in parts) == getattr(whole, name)
    tokens = sum(part.token_usage.total_tokens or 0 for part in parts)
    assert tokens == (whole.token_usage.total_tokens or 0)
