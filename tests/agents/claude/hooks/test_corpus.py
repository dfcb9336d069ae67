"""The payloads of a whole run: four turns, of which one is interrupted and one fails."""

import json
import random

import pytest

from tests.agents.claude.hooks.support import read_only_trace, run_hook, timeline
from tests.support.corpus import in_corpus, in_fixtures

PAYLOADS = "hooks/claude-code.jsonl"
pytestmark = pytest.mark.parametrize(
    ("payloads", "calls"), [in_fixtures(PAYLOADS, 9), in_corpus(PAYLOADS, 14)]
)


def check_story(trace, calls):
    figures = ("totalTurns", "toolCalls", "failedToolCalls", "unfinishedToolCalls", "status")
    assert [trace.stats[name] for name in figures] == [4, calls, 2, 1, "failed"]
    endings = [event["sort"] for event in trace.of_kind("turn_completed", "turn_failed")]
    assert endings == ["completed", "completed", "cancelled", "failed"]
    assert [each["input"]["command"] for each in trace.calls if each["refused"]] == ["rm README.md"]
    assert sorted(each["toolName"] for each in trace.calls if each["diffs"]) == ["Edit", "Write"]
    [parent] = [event for event in trace.events if event.get("nestedEvents")]
    assert parent["toolName"] == "Agent"
    assert [event["kind"] for event in parent["nestedEvents"]] == ["tool_call", "message"]
    assert len(trace.replies) == 2


def test_the_run_is_told_as_it_happened(tmp_path, payloads, calls):
    run_hook(payloads.read_bytes(), "--dir", tmp_path)
    check_story(read_only_trace(tmp_path), calls)


@pytest.mark.parametrize("seed", range(5))
def test_tool_events_may_land_in_any_order(tmp_path, payloads, calls, seed):
    runs = [[]]
    for payload in map(json.loads, payloads.read_bytes().splitlines()):
        if "Tool" in payload["hook_event_name"] and payload.get("tool_name") != "Agent":
            runs[-1].append(payload)
        else:
            runs += [[payload], []]
    for each in runs:
        random.Random(seed).shuffle(each)
    check_story(timeline(tmp_path, *(payload for each in runs for payload in each)), calls)
