"""The overview names an MCP tool before its server, as a row does."""

import pytest

from traceviz.history.search.results import Match
from traceviz.render.matches import _shown
from traceviz.render.overview_words import with_tool_label

TOOL, LABEL = "mcp__issue-tracker__get_issue", "get_issue (issue-tracker)"


@pytest.mark.parametrize(
    "text", ["{}", "{} `id: 7`", "{}: not found", "running {}", "waiting for permission for {}"]
)
def test_a_call_is_described_by_its_label(text):
    assert with_tool_label(text.format(TOOL)) == text.format(LABEL)


@pytest.mark.parametrize("text", [f"said: use {TOOL}", f"running `grep {TOOL}`", "mcp_server up"])
def test_the_trace_s_own_words_stay(text):
    assert with_tool_label(text) == text


def test_a_match_in_a_tool_s_name_is_marked_in_its_label():
    match = Match(event_id="2", snippet=TOOL, place="output", tool=TOOL, highlight=(20, 23))
    place, shown = _shown(match)
    assert (place, shown.snippet, shown.highlight) == (f"{LABEL} output", LABEL, (0, 3))
