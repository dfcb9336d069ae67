"""Real agents' connections, replayed through the real command."""

import json

import pytest

from tests.capture.acp.scripts import Recorded, play, story
from tests.support.places import CORPUS, needs_corpus

pytestmark = needs_corpus

# Claude's second turn has its subagent's 1,190 tokens, which Codex does not report.
TOKENS = {"claude": [10_100, 9_540, 2_425, None], "codex": [10_100, 7_940, 2_425, None]}
MODELS = {"claude": "claude-opus-5-5", "codex": "gpt-5.5"}
# Calls, failed and unfinished. A child session takes the place of the calls that mark a subagent.
CALLS = {
    "claude": (10, 3, 0),
    "claude-subagents": (9, 3, 0),
    "claude-v2": (9, 3, 0),
    "codex": (10, 1, 1),
    "codex-subagents": (9, 1, 1),
    "codex-v2": (9, 1, 1),
}


def replay(name, folder):
    lines = (CORPUS / "acp" / f"{name}.wire.jsonl").read_bytes().splitlines()
    assert play([(step["from"], step["msg"]) for step in map(json.loads, lines)], folder) == ""
    return Recorded(folder)


@pytest.mark.parametrize("name", CALLS)
def test_figures_and_story(name, tmp_path):
    agent = name.partition("-")[0]
    parsed = replay(name, tmp_path / "traces").parsed
    stats, ends = parsed.stats, parsed.of_kind("turn_completed", "turn_failed")
    counts = stats["toolCalls"], stats["failedToolCalls"], stats["unfinishedToolCalls"]
    assert counts == CALLS[name]
    assert [end["usage"] and end["usage"]["totalTokens"] for end in ends] == TOKENS[agent]
    assert story(ends) == ["completed", "completed", "cancelled", "failed"]
    assert (stats["title"], stats["model"]) == ("Fix the cart total", MODELS[agent])
    assert [event["role"] for event in parsed.of_kind("message")].count("user") == 4
    assert parsed.of_kind("unknown") == []

    failing = next(call for call in parsed.calls if call["isError"])
    assert (failing["exitCode"], failing["output"].count("FAILED (failures=")) == (1, 1)
    edit, creation = (call["diffs"][0] for call in parsed.calls if call["diffs"])
    assert "price * quantity" in edit["newText"]
    assert "price * quantity" not in edit["oldText"]
    assert (creation["path"], creation["oldText"]) == ("/srv/demo/app/CHANGELOG.md", None)
    if name != "codex":
        (subagent,) = (event for event in parsed.events if event.get("nestedEvents"))
        assert "call completed" in story(subagent["nestedEvents"])


@pytest.mark.parametrize("agent", TOKENS)
def test_loading_a_session_repeats_nothing(agent, tmp_path):
    before = replay(agent, tmp_path / "traces").parsed
    after = replay(f"{agent}-load", tmp_path / "traces").parsed
    assert after.events == before.events
    assert after.stats | {"durationMs": 0} == before.stats | {"durationMs": 0}
