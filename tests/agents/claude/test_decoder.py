import pytest

from tests.support.claude import assistant, encode, outcome, system, use, user
from tests.support.parsing import parse_both_ways

SYNTHETIC = {"model": "<synthetic>", "usage": (0, 0, 0, 0)}
NOTIFICATION = (
    "<task-notification><status>failed</status><summary>Build died</summary></task-notification>"
)


def parse(*records):
    return parse_both_ways(encode(records))


def test_it_is_recognised_even_by_its_bookkeeping():
    data = b'{"type": "summary", "summary": "Another run", "leafUuid": "x"}\n' + encode(
        [user("Hi")]
    )
    stats = parse_both_ways(data).stats
    assert (stats["format"], stats["agent"], stats["title"]) == (
        "claude-code",
        "Claude Code 2.1.0",
        "Hi",
    )
    assert (stats["project"], stats["unreadableLines"]) == ("/work/shop", 0)


@pytest.mark.parametrize(
    "record",
    [
        user("Expanded", isMeta=True),
        user("So far", isCompactSummary=True),
        user("<local-command-stdout>Set</local-command-stdout>"),
        user("<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>"),
        user("<system-reminder>Note</system-reminder>"),
        user(NOTIFICATION),
        user("Wake up", origin={"kind": "schedule"}),
        user([{"type": "text", "text": "[Request interrupted by user for tool use]"}]),
        {"type": "queue-operation", "content": "Typed ahead"},
        {"type": "api-request-blob", "message": assistant(use("copy"))["message"]},
        {"type": "invented-later", "message": 7, "origin": [], "attachment": "x"},
    ],
)
def test_what_is_no_prompt(record):
    trace = parse(user("Real"), record)
    assert (trace.prompts, trace.stats["totalTurns"], trace.problems) == (["Real"], 1, [])
    assert trace.of_kind("unknown", "tool_call") == []


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("Why does <bash-stdout> show?", "Why does <bash-stdout> show?"),
        ("<div>Fix this</div>", "<div>Fix this</div>"),
        ("<ide_opened_file>a.py</ide_opened_file>\nFix it", "Fix it"),
        (
            "<command-message>x</command-message><command-name>/fix</command-name>"
            "<command-args>cart</command-args>",
            "/fix cart",
        ),
    ],
)
def test_what_is_a_prompt(content, text):
    assert parse(user(content)).prompts == [text]


def test_input_during_a_turn_starts_no_turn():
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "Also this"}
    trace = parse(user("Do it"), {"type": "attachment", "attachment": queued})
    assert (trace.prompts, trace.stats["totalTurns"]) == (["Do it", "Also this"], 1)


def test_local_and_shell_commands_show_with_their_output():
    trace = parse(
        user("<command-name>/model</command-name><command-args>small</command-args>"),
        user("<local-command-stdout>Set</local-command-stdout>"),
        user("<bash-input>ls</bash-input>"),
        user("<bash-stdout>a.py</bash-stdout><bash-stderr>odd</bash-stderr>"),
    )
    assert [(e["text"], e["detail"]) for e in trace.events] == [
        ("/model small", "Set"),
        ("! ls", "a.py\nodd"),
    ]
    assert trace.stats["totalTurns"] == 0


def test_a_response_is_counted_once_at_its_highest():
    trace = parse(
        user("Go"),
        assistant("A", id="m", usage=(10, 100, 20, 1)),
        assistant(use("c"), id="m", usage=(10, 100, 20, 70)),
        assistant("B", usage=(1, 2, 3, 4)),
        assistant(use("d"), id="m", usage=(10, 100, 20, 2)),
    )
    assert trace.tokens == (136, 74)
    assert trace.stats["tokenUsage"]["cachedReadTokens"] == 102


def test_records_written_twice_count_once():
    data = encode([user("Go"), assistant("A", use("c")), outcome("c")])
    assert parse_both_ways(data + data).events == parse_both_ways(data).events


@pytest.mark.parametrize(
    ("records", "status", "endings"),
    [
        ([], "running", []),
        ([assistant("Done")], "completed", []),
        ([assistant("Done", stop="end_turn"), system("turn_duration")], "completed", ["completed"]),
        ([assistant("Looking"), assistant(use("c"))], "running", []),
        ([assistant(use("c")), assistant("Meanwhile")], "running", []),
        ([assistant(use("c")), outcome("c")], "running", []),
        ([assistant("Done"), user("More")], "running", ["completed"]),
        ([assistant(use("c")), user("More")], "running", ["interrupted"]),
        (
            [assistant("Half", **SYNTHETIC), user("[Request interrupted by user]")],
            "idle",
            ["cancelled"],
        ),
        (
            [assistant("API Error", isApiErrorMessage=True, **SYNTHETIC), system("turn_duration")],
            "failed",
            ["failed"],
        ),
        ([assistant("No", stop="refusal")], "failed", ["failed"]),
    ],
)
def test_how_a_turn_ends(records, status, endings):
    trace = parse(user("Go"), *records)
    assert (trace.stats["status"], trace.endings) == (status, endings)


def test_a_turn_that_goes_on_after_its_end_is_one_turn_and_counted_once():
    answered = [
        user("Go"),
        assistant("Started", stop="end_turn"),
        user(NOTIFICATION),
        assistant(use("c")),
    ]
    assert parse(*answered).stats["status"] == "running"
    trace = parse(*answered, outcome("c"), assistant("Done", stop="end_turn"))
    assert trace.stats["totalTurns"] == 1
    assert [e["usage"] and e["usage"]["totalTokens"] for e in trace.of_kind("turn_completed")] == [
        None,
        45,
    ]
    assert [(e["text"], e["status"]) for e in trace.of_kind("notification")] == [
        ("Build died", "failed")
    ]


@pytest.mark.parametrize(
    ("text", "fields", "code", "refused"),
    [
        ("Exit code 2\nThe user doesn't want to", {}, 2, False),
        ("File does not exist.", {"toolUseResult": "Error"}, None, False),
        ("The user doesn't want to proceed with this tool use.", {}, None, True),
        ("This command requires approval", {}, None, True),
        ("No", {"toolDenialKind": "permission-rule"}, None, True),
    ],
)
def test_failures_and_refusals(text, fields, code, refused):
    [call] = parse(assistant(use("c")), outcome("c", text, True, **fields)).calls
    assert (call["isError"], call["exitCode"], call["refused"]) == (True, code, refused)


def test_a_tool_s_free_form_result_costs_nothing():
    trace = parse(assistant(use("c")), outcome("c", toolUseResult={"filePath": 3, "agentId": [1]}))
    assert (trace.calls[0]["output"], trace.problems) == ("ok", [])


def test_edits_are_diffs():
    hunks = [{"lines": [" a", "-b", "+c", "\\ No newline at end of file"]}, {"lines": ["+z"]}]
    asked, applied = parse(
        assistant(use("e", "Edit", file_path="a.py", old_string="x", new_string="y")),
        assistant(use("w", "Write", file_path="b.py", content="whole")),
        outcome("w", toolUseResult={"filePath": "b.py", "structuredPatch": hunks}),
    ).calls
    assert asked["diffs"] == [{"path": "a.py", "oldText": "x", "newText": "y"}]
    texts = {"oldText": "a\nb\n…\n", "newText": "a\nc\n…\nz\n"}
    hunks = [{"signs": " -+"}, {"signs": "+"}]
    assert applied["diffs"] == [{"path": "b.py", **texts, "hunks": hunks}]


def test_images():
    image = {"type": "image", "source": {"media_type": "image/png", "data": "AAAA"}}
    trace = parse(user([image]), assistant(use("c")), outcome("c", [image]))
    assert [event["images"] for event in trace.events[1:]] == [
        [{"mimeType": "image/png", "data": "AAAA"}]
    ] * 2


def test_retries_and_compactions():
    error = {"status": 429, "error": {"error": {"message": "Slow down"}}}
    trace = parse(
        system("api_error", error=error, retryAttempt=1, maxRetries=10),
        system("compact_boundary", compactMetadata={"trigger": "auto", "preTokens": 9000}),
        user("So far", isCompactSummary=True),
        system("compact_boundary"),
    )
    assert trace.notices == [
        ("notice", "API error 429, retry 1 of 10: Slow down"),
        ("compaction", "Context compacted (auto) at 9,000 tokens"),
        ("compaction", "Context compacted"),
    ]
    assert [event["detail"] for event in trace.events] == [None, "So far", None]


def test_interleaved_inline_subagents_nest_under_the_call_with_their_prompt():
    def side(record, uuid, parent=None):
        return record | {"isSidechain": True, "uuid": uuid, "parentUuid": parent}

    trace = parse(
        user("Go"),
        assistant(use("one", "Task", prompt="First"), use("two", "Task", prompt="Second")),
        *(side(user("Second"), "b"), side(user("First"), "a")),
        *(side(assistant("From two"), "b2", "b"), side(assistant("From one"), "a2", "a")),
        side(user("Unasked"), "c"),
    )
    nested = [[each["text"] for each in event["nestedEvents"]] for event in trace.events[2:]]
    assert nested == [["First", "From one"], ["Second", "From two"], ["Unasked"]]
    assert (trace.stats["totalTurns"], trace.stats["status"], trace.tokens) == (
        1,
        "running",
        (30, 15),
    )


def test_a_file_with_two_session_ids_is_one_session():
    trace = parse(user("Plan", sessionId="earlier"), assistant(use("c")), outcome("c"))
    assert (trace.stats["totalSessions"], trace.stats["identifier"]) == (1, "0a1b2c3d")


def test_a_command_that_the_agent_answers_is_a_turn_even_after_an_unmarked_end():
    review = [user("<command-name>/review</command-name>"), user("Expanded", isMeta=True)]
    trace = parse(user("Go"), assistant("Done"), *review, assistant("Reviewed"))
    assert (trace.stats["totalTurns"], trace.endings) == (2, ["completed"])
    midway = parse(user("Go"), assistant(use("c")), outcome("c"), review[0], assistant("Done"))
    assert midway.stats["totalTurns"] == 1


@pytest.mark.parametrize(("mode", "sort"), [("bash", "command"), ("task-notification", "notice")])
def test_queued_input_that_is_no_prompt(mode, sort):
    queued = {"type": "queued_command", "commandMode": mode, "prompt": "text"}
    [event] = parse({"type": "attachment", "attachment": queued}).events
    assert event["sort"] == sort


def test_a_prompt_in_the_same_record_as_an_interrupt():
    blocks = [{"type": "text", "text": text} for text in ("[Request interrupted by user]", "No")]
    trace = parse(user("Go"), user(blocks))
    assert (trace.prompts, trace.endings) == (["Go", "No"], ["cancelled"])


def test_side_fields_of_another_shape_cost_nothing():
    found = [{"type": "search_result", "source": "https://example.com"}]
    odd = {"toolUseResult": {"structuredPatch": [{"from": 1}]}}
    trace = parse(user("Go", origin="human"), assistant(use("c")), outcome("c", found, **odd))
    assert (trace.prompts, trace.calls[0]["status"], trace.problems) == (["Go"], "completed", [])


def test_a_file_may_open_with_a_record_of_a_new_type():
    trace = parse_both_ways(b'{"type": "invented-later"}\n' + encode([user("Go")]))
    assert (trace.prompts, trace.problems) == (["Go"], [])
