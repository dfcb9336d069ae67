import gzip
import json
from datetime import UTC, datetime

import pytest

from tests.support import claude, codex
from tests.support.claude import SESSION, assistant, of_agent, outcome, use, user
from tests.support.parsing import parse_file
from tests.support.processes import eventually, run_json

SPAWN = [user("Go"), assistant(use("task", "Agent", prompt="Look"))]
RETURN = outcome("task", toolUseResult={"agentId": "a"})
WORK = [assistant(use("inner")), outcome("inner", "no", True)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / f"{SESSION}.jsonl"


def child_path(path, name="agent-a.jsonl"):
    return path.with_suffix("") / "subagents" / name


def shape(events):
    """Each call's id, or a subagent row's text, with what is nested under it."""
    named = (
        (event.get("toolCallId") or event.get("text"), event.get("nestedEvents"))
        for event in events
    )
    return {
        name: shape(nested) for name, nested in named if nested is not None and (name or nested)
    }


@pytest.mark.parametrize(
    "place",
    [
        "agent-a.jsonl",
        f"{SESSION}/subagents/agent-a.jsonl",
        f"{SESSION}/subagents/workflows/w1/agent-a.jsonl",
    ],
)
def test_every_layout_nests_counts_and_is_no_run_of_its_own(path, place, start_server):
    claude.write(path, [*SPAWN, RETURN])
    claude.write(path.parent / place, of_agent("a", user("Put another way"), *WORK))
    claude.write(path.parent / "agent-z.jsonl", of_agent("z", user("Look"), *WORK), session="other")
    trace = parse_file(path)
    assert shape(trace.events) == {"task": {"inner": {}}}
    assert (trace.stats["toolCalls"], trace.stats["failedToolCalls"], trace.tokens) == (
        2,
        1,
        (20, 10),
    )
    [ticket] = start_server("serve", path.parent).get("/api/v1/tickets").json()["tickets"]
    assert ticket["issueId"] == SESSION


def test_before_the_call_returns_its_prompt_or_a_sidecar_links_it(path):
    claude.write(path, [*SPAWN, assistant(use("second", "Agent", prompt="Look"))])
    claude.write(child_path(path), of_agent("a", user("Look"), assistant(use("of-a"))))
    child_path(path, "agent-a.meta.json").write_text('{"toolUseId": "second"}')
    claude.write(
        child_path(path, "agent-b.jsonl"), of_agent("b", user("Look"), assistant(use("of-b")))
    )
    assert shape(parse_file(path).events) == {"task": {"of-b": {}}, "second": {"of-a": {}}}


def test_a_subagent_of_a_subagent(path):
    claude.write(path, [*SPAWN, RETURN])
    deeper = [
        assistant(use("mid", "Agent", prompt="Dig")),
        outcome("mid", toolUseResult={"agentId": "0"}),
    ]
    claude.write(child_path(path), of_agent("a", user("Look"), *deeper))
    claude.write(child_path(path, "agent-0.jsonl"), of_agent("0", user("Dig"), *WORK))
    assert shape(parse_file(path).events) == {"task": {"mid": {"inner": {}}}}


def test_a_subagent_with_no_call_counts_and_moves_no_other_event(path):
    claude.write(path, [user("Go"), assistant("Done")])
    alone = parse_file(path)
    claude.write(path.parent / "agent-w.jsonl", of_agent("w", user("Warmup"), *WORK))
    trace = parse_file(path)
    assert shape(trace.events[0]["nestedEvents"]) == {"Warmup": {"inner": {}}}
    assert (trace.events[1:], trace.tokens, trace.stats["status"]) == (
        alone.events[1:],
        (20, 10),
        "completed",
    )


def test_progress_records_serve_only_where_the_file_is_missing(path):
    copies = [
        {"type": "progress", "parentToolUseID": "task", "data": {"agentId": "a", "message": each}}
        for each in WORK
    ]
    claude.write(path, [*SPAWN, *copies, RETURN])
    without = parse_file(path)
    claude.write(child_path(path), of_agent("a", user("Look"), *WORK))
    with_file = parse_file(path)
    assert shape(without.events) == shape(with_file.events) == {"task": {"inner": {}}}
    assert without.tokens == with_file.tokens == (20, 10)
    assert with_file.calls[0]["nestedEvents"][0]["text"] == "Look"


def test_history_that_a_subagent_copies_is_not_counted_again(path):
    claude.write(path, [*SPAWN, RETURN])
    claude.write(child_path(path), of_agent("a", *SPAWN, outcome("task", "Forked", True), *WORK))
    trace = parse_file(path)
    assert (trace.stats["toolCalls"], trace.tokens, trace.calls[0]["status"]) == (
        2,
        (20, 10),
        "completed",
    )


def test_the_calls_of_an_interrupted_subagent_are_unfinished(path):
    claude.write(path, [*SPAWN, outcome("task", "Stopped", True)], start=datetime.now(UTC))
    claude.write(child_path(path), of_agent("a", user("Look"), WORK[0]))
    assert parse_file(path).stats["unfinishedToolCalls"] == 1


def test_a_bad_line_names_its_file_and_no_link_is_followed(path, tmp_path_factory):
    claude.write(path, [*SPAWN, RETURN])
    with claude.write(child_path(path), of_agent("a", user("Look"))).open("ab") as file:
        file.write(b"oops\n")
    outside = claude.write(
        tmp_path_factory.mktemp("out") / "x.jsonl", of_agent("x", user("Secret"), *WORK)
    )
    child_path(path, "agent-x.jsonl").symlink_to(outside)
    trace = parse_file(path)
    assert (trace.problems, trace.stats["toolCalls"]) == (
        ["skipped line 2 of agent-a.jsonl: not valid JSON"],
        1,
    )


@pytest.mark.parametrize(
    "link",
    [
        codex.output("spawn", '{"agent_id": "kid"}'),
        codex.event(
            "item_completed",
            item={"type": "SubAgentActivity", "id": "spawn", "agent_thread_id": "kid"},
        ),
    ],
)
def test_a_codex_subagent_on_a_later_day_and_compressed(tmp_path, link, start_server):
    spawning = [
        codex.meta(),
        codex.message("user", "Go"),
        codex.function("spawn", "spawn_agent"),
        link,
    ]
    parent = codex.write(tmp_path / "sessions/2026/03/02/rollout-a.jsonl", spawning)
    work = [
        codex.event("task_started"),
        codex.function("inner"),
        codex.counted(70, 7),
        codex.event("task_complete"),
    ]
    child = tmp_path / "sessions/2026/03/03/rollout-b.jsonl.gz"
    child.parent.mkdir()
    child.write_bytes(gzip.compress(codex.encode([codex.meta("kid", codex.THREAD), *work])))
    codex.write(child.with_name("rollout-c.jsonl"), [codex.meta("stray", "absent"), *work])
    trace = parse_file(parent)
    assert (shape(trace.events), trace.tokens, trace.stats["totalTurns"]) == (
        {"spawn": {"inner": {}}},
        (70, 7),
        1,
    )
    tickets = start_server("serve", tmp_path).get("/api/v1/tickets").json()["tickets"]
    assert {ticket["issueId"] for ticket in tickets} == {codex.THREAD, "stray"}


def test_a_server_follows_a_subagent_s_file_and_ends_equal_to_a_fresh_read(path, start_server):
    now = {"start": datetime.now(UTC)}
    claude.write(path, SPAWN, **now)
    server = start_server("serve", path.parent, "--poll")

    def events():
        return server.get(f"/api/v1/tickets/{SESSION}/events").json()["events"]

    assert shape(events()) == {"task": {}}
    claude.write(child_path(path), of_agent("a", user("Look"), WORK[0]), **now)
    assert shape(events()) == {"task": {"inner": {}}}
    claude.write(child_path(path), of_agent("a", WORK[1]), **now)
    claude.write(path, [RETURN, assistant("Done", stop="end_turn")], **now)
    assert events() == run_json("events", path)
    assert "no" in json.loads(server.get(f"/page/rows?trace={SESSION}&rows=0,1,2,3,4").text)[4]
    child_path(path).unlink()
    assert shape(events()) == {"task": {}}


def test_an_old_or_compressed_transcript_is_summarised_and_opens_when_asked(path, start_server):
    path.with_suffix(".jsonl.gz").write_bytes(
        gzip.compress(claude.encode([user("Go"), assistant("Done")]))
    )
    (path.parent / "notes.jsonl").write_text('{"not": "a trace"}\n')
    server = start_server("serve", path.parent)

    def statuses():
        return [each["status"] for each in server.get("/api/v1/tickets").json()["tickets"]]

    assert statuses() == ["completed"]
    assert server.get(f"/api/v1/tickets/{SESSION}/events").json()["events"][2]["text"] == "Done"
    claude.write(path, [user("Plain wins")], start=datetime.now(UTC))
    assert eventually(lambda: statuses() == ["running"])


def test_two_subagents_of_one_name_both_count(path):
    claude.write(path, [{"type": "summary", "leafUuid": "x"}] * 400 + [user("Go")])
    for flow in ("w1", "w2"):
        work = of_agent("a", user("Look"), assistant(use(flow)))
        claude.write(child_path(path, f"workflows/{flow}/agent-a.jsonl"), work)
    assert parse_file(path).stats["toolCalls"] == 2


def test_live_no_guess_is_made_between_like_calls_and_a_rewritten_file_is_noticed(
    path, start_server
):
    now = {"start": datetime.now(UTC)}
    claude.write(path, [*SPAWN, assistant(use("second", "Agent", prompt="Look"))], **now)
    claude.write(child_path(path), of_agent("a", user("Look"), assistant(use("of-a"))), **now)
    server = start_server("serve", path.parent)

    def shown():
        return shape(server.get(f"/api/v1/tickets/{SESSION}/events").json()["events"])

    assert shown() == {"task": {}, "second": {}}
    claude.write(path, [outcome("second", toolUseResult={"agentId": "a"})], **now)
    assert shown() == {"task": {}, "second": {"of-a": {}}}
    child_path(path).write_bytes(claude.encode(of_agent("a", user("Look anew"), *WORK), **now))
    assert shown() == {"task": {}, "second": {"inner": {}}}


def test_history_that_a_fork_copies_under_new_ids_is_not_shown_again(path):
    history = [user("Go"), assistant("I will ask"), assistant(use("task", "Agent", prompt="Go"))]
    claude.write(path, [*history, RETURN])
    claude.write(child_path(path), of_agent("a", *history, user("Go"), assistant("I will ask")))
    trace = parse_file(path)
    nested = [(each["text"], each["timestamp"][17:19]) for each in trace.calls[0]["nestedEvents"]]
    assert nested == [("Go", "03"), ("I will ask", "04")]
    assert (trace.prompts, trace.replies) == (["Go"], ["I will ask"])


WARM_UP = of_agent("w", user("Warmup"), assistant("Ready"))


@pytest.mark.parametrize("name", [f"{SESSION}.jsonl", "saved.jsonl"])
def test_a_session_that_begins_with_an_inline_subagent_is_still_the_session(tmp_path, name):
    trace = parse_file(claude.write(tmp_path / name, [*WARM_UP, user("Go"), assistant("Done")]))
    assert (trace.prompts, trace.replies, trace.stats["totalTurns"]) == (["Go"], ["Done"], 1)
    assert [each["text"] for each in trace.events[0]["nestedEvents"]] == ["Warmup", "Ready"]
    assert len(run_json("import", tmp_path, "--list")) == 1


@pytest.mark.parametrize("name", ["agent-w.jsonl", "saved.jsonl"])
def test_a_subagent_s_file_opened_alone_is_a_run(tmp_path, name):
    trace = parse_file(claude.write(tmp_path / name, WARM_UP))
    assert (trace.prompts, trace.replies) == (["Warmup"], ["Ready"])
