"""Real files of Gemini CLI, OpenCode, Copilot CLI, pi and ATIF give their known figures."""

import json
import shutil

import pytest

from tests.support.agent_homes import contents_of
from tests.support.corpus import in_corpus, only
from tests.support.places import CORPUS
from tests.support.processes import run_json


def expected_in(name):
    """Return a parameter for each entry of a file of figures, or one skip if it is absent."""
    if not (CORPUS / name).exists():
        return [in_corpus(name, None)]
    return [in_corpus(*pair) for pair in json.loads((CORPUS / name).read_bytes()).items()]


@pytest.mark.parametrize(("path", "figures"), expected_in("expected-agents.json"))
def test_a_file_has_its_figures(path, figures, tmp_path):
    folder = shutil.copytree(path.parent, tmp_path / "copy")
    [stats] = run_json("stats", folder / path.name)
    assert only(stats, figures) == figures
    assert stats["unreadableLines"] == 0


@pytest.mark.parametrize(("store", "sessions"), expected_in("opencode/expected-sessions.json"))
def test_each_session_of_a_store_is_a_run(store, sessions, private_home):
    folder = shutil.copytree(store.parent, private_home / ".local/share/opencode")
    before = contents_of(folder)
    assert {row["issueId"] for row in run_json("status")[0]["traces"]} == set(sessions)
    for session, figures in sessions.items():
        assert only(run_json("stats", session)[0], figures) == figures
    assert contents_of(folder) == before
