import pytest

from tests.agents.claude.hooks.support import call, payload, prompt, start, stop, timeline


def test_a_turn_has_its_prompt_and_reply_and_no_tokens(tmp_path):
    opening = payload("SessionStart", source="startup", model="model-7")
    trace = timeline(tmp_path, opening, prompt(), stop(), payload("SessionEnd", reason="other"))
    assert [event["kind"] for event in trace.events] == [
        *("turn_started", "message", "message", "turn_completed")
    ]
    assert trace.replies == ["Mended."]
    facts = [trace.stats[key] for key in ("status", "title", "agent", "model")]
    assert facts == ["completed", "Mend the till.", "Claude Code", "model-7"]
    assert trace.tokens == (None, None)


def test_the_project_is_where_claude_code_started(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "/shop")
    timeline(tmp_path, prompt(cwd="/shop/till"))
    assert '"project":"/shop"' in (tmp_path / "T-1" / "trace.jsonl").read_text()


@pytest.mark.parametrize(
    ("after", "ending"),
    [
        (prompt("Never mind."), "cancelled"),
        (payload("SessionEnd", reason="prompt_input_exit"), "cancelled"),
        (payload("SessionEnd", reason="other"), "interrupted"),
    ],
)
def test_an_interrupt_shows_only_once_something_follows_it(tmp_path, after, ending):
    waiting = timeline(tmp_path, prompt(), start(call(command="sleep 99")))
    assert (waiting.stats["status"], waiting.calls[0]["status"]) == ("running", "running")
    trace = timeline(tmp_path, after)
    assert trace.calls[0]["status"] == "unfinished"
    assert [event["sort"] for event in trace.of_kind("turn_failed")] == [ending]


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"error": "unknown", "last_assistant_message": "API Error: 500"}, "API Error: 500"),
        ({"error": "rate_limit", "error_details": "Slow down"}, "rate_limit: Slow down"),
        ({}, "The model API failed"),
    ],
)
def test_an_api_error_fails_the_turn(tmp_path, fields, text):
    trace = timeline(tmp_path, prompt(), payload("StopFailure", **fields))
    assert [event["text"] for event in trace.of_kind("turn_failed")] == [text]
    assert trace.replies == []


def test_opening_a_session_again_keeps_how_it_ended(tmp_path):
    first = payload("SessionStart", source="startup"), prompt(), payload("StopFailure")
    end = payload("SessionEnd")
    trace = timeline(tmp_path, *first, end, payload("SessionStart", source="resume"), end)
    assert (trace.stats["status"], trace.stats["totalSessions"]) == ("failed", 1)
    assert timeline(tmp_path, prompt(), stop()).stats["status"] == "completed"


def test_each_compaction_is_a_row_inside_its_turn(tmp_path):
    def compaction(summary):
        done = payload("PostCompact", trigger="auto", compact_summary=summary)
        return payload("SessionStart", source="compact"), done

    trace = timeline(tmp_path, prompt(), *compaction("First."), *compaction("Second."), stop())
    rows = [(event["sort"], event["detail"]) for event in trace.of_kind("notification")]
    assert rows == [("compaction", "First."), ("compaction", "Second.")]
    assert (trace.stats["status"], trace.stats["totalTurns"]) == ("completed", 1)


def test_work_that_a_stop_hook_asks_for_is_part_of_the_turn(tmp_path):
    trace = timeline(tmp_path, prompt(), stop(), stop("Linted too.", stop_hook_active=True))
    assert trace.replies == ["Mended.", "Linted too."]
    assert (trace.stats["totalTurns"], trace.stats["status"]) == (1, "completed")
    assert trace.events[-1]["kind"] == "turn_completed"
    assert "Stop hook" in trace.events[-2]["text"]


def test_an_unknown_event_is_kept_but_makes_no_row(tmp_path):
    trace = timeline(tmp_path, prompt(), payload("MoonRose", phase="gibbous"))
    assert len(trace.events) == 2
    assert "gibbous" in (tmp_path / "T-1" / "trace.jsonl").read_text()


def test_sessions_in_one_trace_do_not_mix(tmp_path):
    trace = timeline(tmp_path, prompt(), prompt(session_id="s2"), stop(session_id="s2"), stop())
    assert [event["turnIndex"] for event in trace.of_kind("turn_completed")] == [2, 1]
