"""Every registered agent is a full citizen: the same session gives the same story everywhere."""

import json
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support.agent_homes import contents_of, fill_home
from tests.support.parsing import parse_file
from tests.support.processes import eventually, run, run_json
from traceviz.agents.registry import transcript_agents

every_agent = pytest.mark.parametrize("agent", transcript_agents(), ids=lambda it: it.name)
FIGURES = ("toolCalls", "failedToolCalls", "totalTurns", "tokenUsage", "title", "project")


@pytest.fixture(autouse=True)
def at_home(private_home, tmp_path, monkeypatch):
    """Leave every agent to its default folder, and keep what traceviz writes out of the home."""
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("TRACEVIZ_DIR", str(tmp_path / "traces"))
    monkeypatch.chdir(private_home)


def check_story(events):
    calls = [event for event in events if event["kind"] == "tool_call"]
    prompts = [it["text"] for it in events if it["kind"] == "message" and it["role"] == "user"]
    assert prompts[0] == "Fix the rounding in cart.py"
    assert any(event["kind"] == "thought" and event["text"] for event in events)
    failed = next(call for call in calls if "pytest -q" in str(call["input"]))
    assert (failed["toolKind"], failed["status"], failed["exitCode"]) == ("execute", "failed", 1)
    assert "AssertionError: 19.99 != 20.0" in failed["output"]
    [diff] = [diff for call in calls if call["toolKind"] == "edit" for diff in call["diffs"]]
    assert diff["path"].endswith("cart.py")
    assert diff["oldText"] != diff["newText"]
    assert any(call["refused"] for call in calls)
    assert any(it["kind"] == "turn_failed" and it["sort"] == "cancelled" for it in events)
    nested = [it for call in calls for it in call["nestedEvents"] if it["kind"] == "tool_call"]
    assert len(nested) == 1


@every_agent
def test_its_session_is_a_run_for_every_command(agent, private_home, tmp_path):
    fill_home(private_home, agent.name)
    before = contents_of(private_home)
    [row] = run_json("status")[0]["traces"]
    run_id = row["issueId"]

    [stats] = run_json("stats", run_id)
    assert (stats["format"], stats["project"]) == (agent.name, "/work/shop")
    assert stats["unreadableLines"] == 0
    assert stats["title"] == row["title"] != "Fix the rounding in cart.py"
    assert stats["costUsd"] > 0
    assert bool(stats["resumeCommand"]) == (agent.name != "atif")
    check_story(run_json("events", run_id))

    [diagnosis] = run_json("diagnose", run_id)
    assert diagnosis["work"]["filesChanged"] == 1
    for question in (["19.99 != 20.0", "--agent", agent.short_name], ["--file", "cart.py"]):
        assert [it["issueId"] for it in run_json("search", *question)[0]["runs"]] == [run_id]
    assert run("compare", run_id, run_id).returncode == 0
    doctor = json.loads(run("doctor", "--port", "0", "--json").stdout)
    checks = {it["name"]: it for it in doctor["checks"]}
    assert checks[f"{agent.short_name}Transcripts"]["measurement"].startswith(
        f"1 transcript in {private_home}"
    )

    [imported] = run_json("import", "--all")
    assert run_json("import", "--all")[0]["linesWritten"] == 0
    assert run_json("usage")[0]["totals"]["totalTokens"] == stats["tokenUsage"]["totalTokens"] > 0
    exports = [tmp_path / "out.jsonl", tmp_path / "out.atif.json"]
    for path in exports:
        assert run("export", run_id, "-o", path).returncode == 0
    for path in (Path(imported["path"]), *exports):
        copy = parse_file(path)
        check_story(copy.events)
        assert [copy.stats[name] for name in FIGURES] == [stats[name] for name in FIGURES]
    assert contents_of(private_home) == before


@every_agent
def test_its_session_appears_in_a_running_server(agent, private_home, start_server):
    server = start_server("serve")
    token = urlsplit(server.link).query
    assert server.get(f"/api/v1/traces?{token}").json()["traces"] == []
    fill_home(private_home, agent.name)

    def listed():
        return [it for it in server.get(f"/api/v1/traces?{token}").json()["traces"] if it["tokens"]]

    [row] = eventually(listed)
    check_story(server.get(f"/api/v1/tickets/{row['issueId']}/events").json()["events"])


@pytest.mark.parametrize(
    "agent", [it for it in transcript_agents() if it.home_variable], ids=lambda it: it.name
)
def test_its_variable_moves_its_folder(agent, private_home, tmp_path, monkeypatch):
    fill_home(private_home, agent.name)
    [usual] = [folder for folder in agent.folders() if folder.exists()]
    monkeypatch.setenv(agent.home_variable, str(tmp_path / "moved"))
    assert run_json("status")[0]["traces"] == []
    shutil.move(usual, agent.folders()[0])
    assert len(run_json("status")[0]["traces"]) == 1


def test_all_agents_add_up(private_home):
    totals = []
    for agent in transcript_agents():
        fill_home(private_home, agent.name)
        [usage] = run_json("usage", "--agent", agent.name)
        totals.append(usage["totals"]["totalTokens"])
    [usage] = run_json("usage")
    assert (usage["totals"]["runs"], usage["totals"]["totalTokens"]) == (len(totals), sum(totals))
