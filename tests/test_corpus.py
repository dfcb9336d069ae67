"""Real files give their known figures."""

import json

import pytest

from tests.support.parsing import parse_bytes
from tests.support.places import CORPUS, needs_corpus
from tests.support.processes import run_json

pytestmark = needs_corpus

EXPECTED = json.loads((CORPUS / "expected.json").read_bytes()) if CORPUS.is_dir() else {}


def lorenz(bridge):
    return parse_bytes((CORPUS / "lorenz" / bridge / "DEMO-1" / "trace.jsonl").read_bytes())


def only(figures, wanted):
    return {
        k: only(figures[k], v) if isinstance(v, dict) else figures[k] for k, v in wanted.items()
    }


@pytest.mark.parametrize("name", EXPECTED)
def test_figures(name):
    [stats] = run_json("stats", CORPUS / name)
    assert only(stats, EXPECTED[name]) == EXPECTED[name]
    assert stats["unreadableLines"] == 0


@pytest.mark.parametrize("bridge", ["claude", "codex", "ensemble"])
def test_the_turns_add_up_to_the_total(bridge):
    trace = lorenz(bridge)
    usages = [end["usage"] for end in trace.of_kind("turn_completed", "turn_failed")]
    assert len(usages) == trace.stats["totalTurns"]
    total = sum(usage["totalTokens"] for usage in usages if usage)
    assert total == trace.stats["tokenUsage"]["totalTokens"]
    assert trace.of_kind("unknown") == []


def test_claude_calls_keep_their_input_diffs_and_subagent():
    calls = lorenz("claude").calls
    assert all(call["input"] for call in calls)
    assert [len(call["diffs"]) for call in calls if call["toolKind"] == "edit"] == [1, 1]
    [agent] = [call for call in calls if call["nestedEvents"]]
    assert [nested["id"] for nested in agent["nestedEvents"]] == [f"{agent['id']}.0"]
    assert [call["exitCode"] for call in calls if call["isError"]] == [1]


def test_the_codex_call_that_hung_has_a_row():
    trace = lorenz("codex")
    [hung] = [call for call in trace.calls if call["status"] == "unfinished"]
    assert hung["input"]["command"]
    assert [end["sort"] for end in trace.of_kind("turn_failed")] == ["interrupted"]


def test_ensemble_text_is_not_spliced():
    replies = lorenz("ensemble").replies
    assert sum("alpha" in text for text in replies) == sum("beta" in text for text in replies) == 2
    assert not any("alpha" in text and "beta" in text for text in replies)
