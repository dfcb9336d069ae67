"""An agent is one registered object: with nothing else, every command takes its runs."""

import json
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support import processes
from tests.support.parsing import parse_file
from tests.support.places import ROOT
from tests.support.processes import run, run_json
from traceviz.agents.registry import transcript_agents

CHAT = [
    ("hello", "chat-7"),
    ("ask", "Water the ferns"),
    ("run", "make water"),
    ("say", "It is dry"),
]


@pytest.fixture
def chat(private_home, monkeypatch):
    monkeypatch.setattr(processes, "TRACEVIZ", [sys.executable, "-m", "tests.agents.toy_agent"])
    monkeypatch.delenv("TOY_HOME", raising=False)
    monkeypatch.chdir(ROOT)
    path = private_home / ".toy" / "chats" / "today.jsonl"
    path.parent.mkdir(parents=True)
    lines = (
        {"toy": kind, "at": f"2026-03-02T09:00:0{number}Z", "text": text, "tokens": 42}
        for number, (kind, text) in enumerate(CHAT)
    )
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def check_story(path):
    story = parse_file(path)
    assert (story.prompts, story.replies) == (["Water the ferns"], ["It is dry"])
    assert (story.stats["failedToolCalls"], story.tokens) == (1, (42, 0))


def test_a_new_agent_s_run_is_found_in_its_home_and_listed(chat, private_home, monkeypatch):
    [row] = run_json("status")[0]["traces"]
    assert (row["issueId"], row["agent"], row["title"]) == ("chat-7", "Toy", "Water the ferns")
    assert f"1 transcript in {chat.parent}" in run("doctor", "--port", "0").stdout.decode()
    monkeypatch.setenv("TOY_HOME", str((private_home / ".toy").rename(private_home / "moved")))
    assert [row["issueId"] for row in run_json("status")[0]["traces"]] == ["chat-7"]


def test_it_is_viewed(chat, start_server):
    server = start_server("view", "--last")
    answer = server.get(f"/api/v1/tickets/chat-7/events?{urlsplit(server.link).query}").json()
    assert [event.get("text") for event in answer["events"]][1::2] == [
        "Water the ferns",
        "It is dry",
    ]
    assert "make water" in server.get("/page/rows?trace=chat-7&rows=2").text


def test_it_is_imported_and_exported(chat, tmp_path):
    [imported] = run_json("import", "--all")
    assert imported["issueId"] == "toy-chat-7"
    check_story(Path(imported["path"]))
    assert run("export", chat, "-o", tmp_path / "out.jsonl").returncode == 0
    check_story(tmp_path / "out.jsonl")


def test_each_agent_says_how_to_resume_a_session():
    commands = {agent.name: agent.resume_command("abc") for agent in transcript_agents()}
    assert commands["claude-code"] == ["claude", "--resume", "abc"]
    assert commands["codex"] == ["codex", "resume", "abc"]
