import pytest

from tests.support.copilot import SESSION, prompt, reply, start, write
from tests.support.parsing import parse_file
from tests.support.processes import run_json


def stats_with(path, workspace, opening=None):
    write(path, start() if opening is None else opening, prompt("Count the jars"), reply("12"))
    path.with_name("workspace.yaml").write_bytes(workspace)
    return parse_file(path).stats


@pytest.mark.parametrize(
    ("workspace", "title"),
    [
        (b"name: 'Jars: a count'\nsummary: Older", "Jars: a count"),
        (b"summary: |-\n  Jars\n  and lids\n", "Jars"),
        (b"name: [1]", "Count the jars"),
        (b"name: 'never closed", "Count the jars"),
        (b"name: !!bool maybe", "Count the jars"),
        (b"- name", "Count the jars"),
        (b"name: \xff", "Count the jars"),
        (b"[" * 8000, "Count the jars"),
    ],
    ids=range(8),
)
def test_the_title_is_the_workspace_s_if_that_can_be_read(path, workspace, title):
    assert stats_with(path, workspace)["title"] == title


def test_a_rename_is_seen(path):
    assert stats_with(path, b"name: Jars")["title"] == "Jars"
    assert stats_with(path, b"name: Preserves")["title"] == "Preserves"


def test_a_log_that_names_no_folder_has_the_workspace_s(path):
    assert stats_with(path, b"cwd: /work/pantry", opening=[])["project"] == "/work/pantry"


def test_a_session_is_found_under_copilot_home(tmp_path, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path / "moved"))
    stats = stats_with(tmp_path / "moved/session-state" / SESSION / "events.jsonl", b"name: Jars")
    assert stats["resumeCommand"] == f"cd /work/shop && copilot --resume={SESSION}"
    [row] = run_json("status")[0]["traces"]
    assert (row["issueId"], row["title"]) == (SESSION, "Jars")
