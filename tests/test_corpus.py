"""Whole runs give their known figures and findings: our own fixtures, and real ones."""

import json

import pytest

from tests.support.corpus import (
    CORPUS_RUN_NAMES,
    CORPUS_RUNS,
    EXPECTED,
    FIXTURE_RUNS,
    in_corpus,
    in_fixtures,
    in_folders,
    only,
)
from tests.support.parsing import parse_file
from tests.support.places import CORPUS
from tests.support.processes import run_json

# Every finding on the real corpus, each checked against its transcript.
KNOWN = {
    "v1.0.98-inline-sidechains.jsonl": [
        *(("loop", "14.65"), ("unresolved_failure", "14.71")),
        *(("blind_retry", "8.24"), ("blind_retry", "9.27")),
    ],
    # These corrections are only possible ones. The first is in fact a new request.
    "2c965cfd": [("correction", "15"), ("false_claim", "41")],
    "rollout-legacy-no-envelope.jsonl": [("correction", "58")],
    "rollout-v0.147.0-code-mode.jsonl": [("hang", "5")],
    "lorenz/codex": [("hang", "26")],
    "lorenz/ensemble": [("unresolved_failure", "11"), ("unresolved_failure", "13")],
}


def check_run(path, figures, findings):
    [stats] = run_json("stats", path)
    assert only(stats, figures) == figures
    assert stats["unreadableLines"] == 0
    [diagnosis] = run_json("diagnose", path)
    assert [(each["kind"], each["firstEvent"]) for each in diagnosis["findings"]] == findings


@pytest.mark.parametrize(("path", "expected"), [in_fixtures(*pair) for pair in EXPECTED.items()])
def test_a_fixture_has_its_figures_and_findings(path, expected):
    check_run(path, expected["stats"], [tuple(each) for each in expected["findings"]])


@pytest.mark.parametrize(("path", "name"), [in_corpus(name, name) for name in CORPUS_RUN_NAMES])
def test_a_real_run_has_its_figures_and_findings(path, name):
    figures = json.loads((CORPUS / "expected.json").read_bytes())[name]
    check_run(path, figures, next((found for part, found in KNOWN.items() if part in name), []))


@pytest.mark.parametrize("path", [in_corpus("expected.json")])
def test_every_real_run_with_known_figures_is_listed(path):
    assert json.loads(path.read_bytes()).keys() - set(CORPUS_RUN_NAMES) == set()


def lorenz(fixture, bridge, ours=(), real=()):
    """Our own trace and the real one of the same kind, each with what it must give."""
    return [
        in_fixtures(f"trace/{fixture}/trace.jsonl", *ours),
        in_corpus(f"lorenz/{bridge}/DEMO-1/trace.jsonl", *real),
    ]


@pytest.mark.parametrize("path", in_folders([*FIXTURE_RUNS, *CORPUS_RUNS], "trace", "lorenz"))
def test_the_turns_add_up_to_the_total(path):
    trace = parse_file(path)
    usages = [end["usage"] for end in trace.of_kind("turn_completed", "turn_failed")]
    assert len(usages) == trace.stats["totalTurns"]
    total = sum(usage["totalTokens"] for usage in usages if usage)
    assert total == trace.stats["tokenUsage"]["totalTokens"]
    assert trace.of_kind("unknown") == []


@pytest.mark.parametrize(("path", "edits"), lorenz("retried", "claude", [1], [2]))
def test_claude_calls_keep_their_input_diffs_and_subagent(path, edits):
    calls = parse_file(path).calls
    assert all(call["input"] for call in calls)
    assert [len(call["diffs"]) for call in calls if call["toolKind"] == "edit"] == [1] * edits
    [agent] = [call for call in calls if call["nestedEvents"]]
    assert [nested["id"] for nested in agent["nestedEvents"]] == [f"{agent['id']}.0"]
    assert [call["exitCode"] for call in calls if call["isError"]] == [1]


@pytest.mark.parametrize("path", lorenz("stalled", "codex"))
def test_the_codex_call_that_hung_has_a_row(path):
    trace = parse_file(path)
    [hung] = [call for call in trace.calls if call["status"] == "unfinished"]
    assert hung["input"]["command"]
    assert [end["sort"] for end in trace.of_kind("turn_failed")] == ["interrupted"]


@pytest.mark.parametrize(
    ("path", "one", "other", "count"),
    lorenz("ensemble", "ensemble", ["north", "south", 1], ["alpha", "beta", 2]),
)
def test_ensemble_text_is_not_spliced(path, one, other, count):
    replies = parse_file(path).replies
    assert sum(one in text for text in replies) == sum(other in text for text in replies) == count
    assert not any(one in text and other in text for text in replies)
