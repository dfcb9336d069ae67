"""Whole connections, a toy agent's and real agents', replayed through the real command."""

import json
from typing import NamedTuple

import pytest

from tests.capture.acp.scripts import Recorded, play, story
from tests.support.corpus import in_corpus, in_fixtures


class Agent(NamedTuple):
    tokens_by_turn: list
    model: str
    title: str = "Fix the cart total"
    edit_adds: str = "price * quantity"
    creates: str = "/srv/demo/app/CHANGELOG.md"


TOY = Agent([2_100, 3_150, 920, None], "toy-large", "Dry days", "is_dry", "/work/shop/NOTES.md")
# Claude's second turn has its subagent's 1,190 tokens, which Codex does not report.
CLAUDE = Agent([10_100, 9_540, 2_425, None], "claude-opus-5-5")
CODEX = Agent([10_100, 7_940, 2_425, None], "gpt-5.5")
# Calls, failed and unfinished. A child session takes the place of the calls that mark a subagent.
LOGS = [
    in_fixtures("acp/toy.wire.jsonl", TOY, (7, 2, 1)),
    in_fixtures("acp/toy-subagents.wire.jsonl", TOY, (6, 2, 1)),
    in_fixtures("acp/toy-v2.wire.jsonl", TOY, (6, 2, 1)),
    in_corpus("acp/claude.wire.jsonl", CLAUDE, (10, 3, 0)),
    in_corpus("acp/claude-subagents.wire.jsonl", CLAUDE, (9, 3, 0)),
    in_corpus("acp/claude-v2.wire.jsonl", CLAUDE, (9, 3, 0)),
    in_corpus("acp/codex.wire.jsonl", CODEX, (10, 1, 1)),
    in_corpus("acp/codex-subagents.wire.jsonl", CODEX, (9, 1, 1)),
    in_corpus("acp/codex-v2.wire.jsonl", CODEX, (9, 1, 1)),
]
LOADS = [
    in_fixtures("acp/toy-load.wire.jsonl"),
    in_corpus("acp/claude-load.wire.jsonl"),
    in_corpus("acp/codex-load.wire.jsonl"),
]


def replay(log, folder):
    lines = log.read_bytes().splitlines()
    assert play([(step["from"], step["msg"]) for step in map(json.loads, lines)], folder) == ""
    return Recorded(folder)


@pytest.mark.parametrize(("log", "agent", "calls"), LOGS)
def test_figures_and_story(log, agent, calls, tmp_path):
    parsed = replay(log, tmp_path / "traces").parsed
    stats, ends = parsed.stats, parsed.of_kind("turn_completed", "turn_failed")
    assert (stats["toolCalls"], stats["failedToolCalls"], stats["unfinishedToolCalls"]) == calls
    assert [end["usage"] and end["usage"]["totalTokens"] for end in ends] == agent.tokens_by_turn
    assert story(ends) == ["completed", "completed", "cancelled", "failed"]
    assert (stats["title"], stats["model"]) == (agent.title, agent.model)
    assert [event["role"] for event in parsed.of_kind("message")].count("user") == 4
    assert parsed.of_kind("unknown") == []

    failing = next(call for call in parsed.calls if call["isError"])
    assert (failing["exitCode"], failing["output"].count("FAILED (failures=")) == (1, 1)
    edit, creation = (call["diffs"][0] for call in parsed.calls if call["diffs"])
    assert agent.edit_adds in edit["newText"]
    assert agent.edit_adds not in edit["oldText"]
    assert (creation["path"], creation["oldText"]) == (agent.creates, None)
    if log.name != "codex.wire.jsonl":
        (subagent,) = (event for event in parsed.events if event.get("nestedEvents"))
        assert "call completed" in story(subagent["nestedEvents"])


@pytest.mark.parametrize("log", LOADS)
def test_loading_a_session_repeats_nothing(log, tmp_path):
    before = replay(log.with_name(log.name.replace("-load", "")), tmp_path / "traces").parsed
    after = replay(log, tmp_path / "traces").parsed
    assert after.events == before.events
    assert after.stats | {"durationMs": 0} == before.stats | {"durationMs": 0}
