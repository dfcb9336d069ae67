"""An agent's system prompt is in every one of its runs, so a search leaves it out."""

from tests.agents.pi import entries as pi
from tests.support import copilot
from tests.support.processes import run_json

PROMPT = "You are a careful assistant"


def runs_with(text):
    return len(run_json("search", text)[0]["runs"])


def test_copilot_s_is_not_searched(private_home):
    folder = private_home / ".copilot" / "session-state" / "a"
    folder.mkdir(parents=True)
    copilot.write(
        folder / "events.jsonl",
        copilot.start(),
        copilot.record("system.message", content=PROMPT),
        copilot.prompt("Go"),
        copilot.record("model.messages_snapshot", messages=[{"content": f"{PROMPT}."}]),
        copilot.record("session.novelty", content="a passing remark"),
    )
    assert (runs_with(PROMPT), runs_with("passing remark")) == (0, 1)


def test_pi_s_is_not_searched(private_home):
    folder = private_home / ".pi" / "agent" / "sessions" / "--work-shop--"
    folder.mkdir(parents=True)
    entries = pi.message("system", content=PROMPT), pi.user("Go")
    remark = {"type": "custom", "data": "a passing remark"}
    pi.write(folder / "a.jsonl", [pi.header(), *pi.chained([*entries, remark])])
    assert (runs_with(PROMPT), runs_with("passing remark")) == (0, 1)
