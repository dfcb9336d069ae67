"""A token count that is not a number is announced, and costs nothing else on its line."""

import re

import pytest

from tests.support.agent_homes import fill_home
from tests.support.parsing import parse_file
from tests.support.places import FIXTURES
from tests.support.processes import run

RUNS = {
    "gemini-cli": ("session-*.jsonl", "input"),
    "pi": ("*.jsonl", "input"),
    "copilot-cli": ("events.jsonl", "inputTokens"),
    "atif": ("trajectory.json", "prompt_tokens"),
}


def check_announced(path, key, spelling):
    whole = parse_file(path)
    text, changes = re.subn(rf'("{key}": ?)\d+', rf"\g<1>{spelling}", path.read_text())
    assert changes
    path.write_text(text)
    damaged = parse_file(path)
    assert damaged.stats["unreadableLines"] > whole.stats["unreadableLines"] == 0
    assert (damaged.replies, damaged.calls) == (whole.replies, whole.calls)
    assert b"a token count is not a whole number" in run("stats", path).stderr


@pytest.mark.parametrize("spelling", ['"1,200"', "-5"])
@pytest.mark.parametrize("agent", RUNS)
def test_a_bad_count_is_announced(tmp_path, agent, spelling):
    fill_home(tmp_path, agent)
    pattern, key = RUNS[agent]
    check_announced(next(tmp_path.rglob(pattern)), key, spelling)


def test_a_bad_count_in_an_opencode_export_is_announced(tmp_path):
    path = tmp_path / "export.json"
    path.write_text((FIXTURES / "opencode" / "export.json").read_text())
    check_announced(path, "input", '"many"')
