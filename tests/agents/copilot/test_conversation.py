import pytest

from tests.support.copilot import (
    call,
    command,
    message,
    of_agent,
    prompt,
    record,
    reply,
    request,
    result,
    shutdown,
    start,
    usage,
    write,
)
from tests.support.parsing import parse_bytes

ASK = prompt("Count the jars", delivery="idle")


def origins(told):
    return [it.get("origin") for it in told.of_kind("message") if it["role"] == "user"]


def test_a_turn_runs_over_several_requests(tell):
    told = tell(ASK, request(command("c1", "ls", "jars")), reply("12", reasoningText="Easy"))
    assert (told.stats["totalTurns"], told.stats["status"]) == (1, "completed")
    assert (told.prompts, told.replies) == (["Count the jars"], ["12"])
    assert [it["text"] for it in told.of_kind("thought")] == ["Easy"]
    assert (told.stats["model"], told.stats["branch"]) == ("claude-sonnet-4-5", "main")


def test_words_before_a_call_do_not_end_the_turn(tell):
    asked = call("c1", "bash", {"command": "ls"}, content="Looking")[:1]
    assert tell(ASK, asked).stats["status"] == "running"


@pytest.mark.parametrize(("delivery", "turns"), [("steering", 1), (None, 1), ("queued", 2)])
def test_a_message_typed_during_a_turn(tell, delivery, turns):
    told = tell(ASK, request(command("c1", "ls", "")), prompt("Lids too", delivery=delivery))
    assert told.stats["totalTurns"] == turns
    assert origins(told) == [None, "queued" if turns == 1 else None]
    assert "interrupted" not in told.endings


def test_text_that_copilot_wrote_is_no_prompt(tell):
    told = tell(
        ASK,
        prompt("<skill-context>How to count</skill-context>", source="skill-count"),
        reply("12"),
        prompt("Keep going", isAutopilotContinuation=True, delivery="idle"),
        reply("Done"),
    )
    assert (told.prompts, origins(told)) == (["Count the jars", "Keep going"], [None, "generated"])
    assert told.notices == [("notice", "A skill was loaded")]


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [
        (request() + record("abort", reason="user_abort"), "cancelled"),
        (request() + record("session.error", message="429 too many"), "failed"),
        (request(message("")), "completed"),
        (request(record("session.task_complete", success=True)), "completed"),
        (call("c1", "bash", {"command": "ls"}) + shutdown(), "interrupted"),
        (call("c1", "bash", {"command": "ls"}) + record("session.resume"), "interrupted"),
        (reply("12") + record("session.error", message="Sync failed") + shutdown(), "completed"),
    ],
)
def test_how_a_turn_ends(tell, ending, outcome):
    assert tell(ASK, ending).endings == [outcome]


def test_a_subagent_s_records_nest_under_its_call_and_do_not_end_the_turn(tell):
    work = of_agent(
        "a1",
        record("subagent.started", toolCallId="c1"),
        prompt("Look in the cellar", source="agent-main"),
        request(usage(50, 5), command("c2", "ls cellar", "")),
        reply("None there", model="small"),
        record("abort"),
    )
    told = tell(ASK, call("c1", "task", {"prompt": "Look in the cellar"}), work)
    [task] = told.calls
    assert [it["kind"] for it in task["nestedEvents"]] == ["message", "tool_call", "message"]
    assert (told.prompts, told.tokens) == (["Count the jars"], (50, 5))
    assert (told.stats["status"], told.stats["model"]) == ("running", "claude-sonnet-4-5")


def test_a_subagent_that_no_call_started_gets_a_row(tell):
    told = tell(ASK, reply("12"), of_agent("a1", prompt("Take notes"), reply("Noted")))
    assert (told.prompts, told.replies) == (["Count the jars"], ["12"])
    assert told.notices == [("subagent", "Subagent")]


def test_a_command_that_the_person_ran_is_no_call(tell):
    ran = record("tool.user_requested", toolCallId="u1", arguments={"command": "ls"})
    told = tell(ASK, reply("12"), ran, result("u1", "jars", isUserRequested=True))
    assert (told.calls, told.notices) == ([], [("command", "! ls")])
    assert told.stats["status"] == "completed"


def test_odd_records_and_fields_cost_nothing_else(tell):
    odd = [{"type": "session.novelty", "data": [1]}, {"type": "assistant.message", "data": None}]
    told = tell(ASK, odd, reply("12", model=3, reasoningText=[1], outputTokens="many"))
    assert (told.replies, told.tokens) == (["12"], (None, None))
    assert told.problems == ["line 6: a token count is not a whole number, and is left out"]


def test_records_that_are_written_twice_count_once(path):
    data = write(path, start(), ASK, request(usage(90, 3), message("12"))).read_bytes()
    told = parse_bytes(data + data)
    assert (told.replies, told.tokens) == (["12"], (90, 3))


def test_a_rewind_leaves_only_its_notice(tell):
    rewound = record("session.info", infoType="rewind", message="Rewound the conversation.")
    told = tell(ASK, reply("12"), rewound, record("session.info", infoType="mcp", message="Up"))
    assert told.notices == [("notice", "Rewound the conversation.")]
    assert not told.of_kind("turn_started")[0].get("undone")


def test_a_turn_ends_with_the_request_that_answers(tell):
    ran = record("tool.user_requested", toolCallId="u1", arguments={"command": "ls"})
    told = tell(ASK, reply("12"), ran)
    assert [it["kind"] for it in told.events[-2:]] == ["turn_completed", "notification"]


def test_an_answer_does_not_end_a_turn_that_background_work_takes_up_again(tell):
    ended = {"type": "shell_completed", "shellId": "1", "exitCode": 0}
    told = tell(
        ASK,
        call("c1", "bash", {"command": "make"}),
        result("c1", "<command started in background with shellId: 1>"),
        reply("It is building"),
        record("system.notification", kind=ended),
        reply("Built"),
    )
    assert (told.endings, told.events[-1]["kind"]) == (["completed"], "turn_completed")
