"""How calls, turns and runs really ended, and what they spent."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.claude import SESSION, assistant, outcome, system, use, user
from tests.support.processes import run
from tests.support.stories import diagnosis_of, kinds_found, story
from traceviz.run import Run

IN_BACKGROUND = (
    user("Go"),
    assistant(use("a", command="pytest", run_in_background=True)),
    outcome("a", "Command running in background with ID: t1."),
)


def ago(seconds):
    return datetime.now(UTC) - timedelta(seconds=seconds)


def notification(status, summary, names="<task-id>t1</task-id>"):
    body = f"{names}<status>{status}</status><summary>{summary}</summary>"
    return f"<task-notification>{body}</task-notification>"


def progress(seconds, output=""):
    data = {"type": "bash_progress", "elapsedTimeSeconds": seconds, "output": output}
    return {"type": "progress", "data": data, "parentToolUseID": "a"}


FAILED = notification("failed", "Tests failed with exit code 3")
POLLED = (
    "<task_id>t1</task_id><status>failed</status><exit_code>3</exit_code><output>3 failed</output>"
)


@pytest.mark.parametrize(
    "report",
    [
        [user(FAILED)],
        [user(notification("completed", "Done (exit code 3)", "<tool-use-id>a</tool-use-id>"))],
        [{"type": "queue-operation", "operation": "enqueue", "content": FAILED}, user(FAILED)],
        [assistant(use("p", "TaskOutput", task_id="t1")), outcome("p", POLLED)],
    ],
)
def test_a_background_failure_belongs_to_the_call_that_started_it(chat, report):
    path = chat(*IN_BACKGROUND, assistant("Waiting"), *report, assistant("I see"))
    told = story(path)
    assert (told.calls[0]["status"], told.calls[0]["exitCode"]) == ("failed", 3)
    assert (told.stats["failedToolCalls"], kinds_found(path)) == (1, ["unresolved_failure"])


def test_a_live_diagnosis_hears_of_a_late_failure(chat):
    path = chat(*IN_BACKGROUND, assistant("Waiting"), user(FAILED), assistant("I see"))
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[:4]))
    live = Run.open(path, diagnose=True)
    assert live.diagnosis().findings == []
    with path.open("ab") as file:
        file.writelines(lines[4:])
    live.read()
    assert [finding.kind for finding in live.diagnosis().findings] == ["unresolved_failure"]


def test_a_killed_task_is_cancelled_and_an_unknown_one_opens_no_call(chat):
    other = notification("failed", "Gone", "<tool-use-id>x</tool-use-id>")
    told = story(chat(*IN_BACKGROUND, user(notification("killed", "Stopped")), user(other)))
    assert [call["status"] for call in told.calls] == ["cancelled"]


@pytest.mark.parametrize(
    ("content", "status"),
    [
        ({"type": "web_search_tool_result_error", "error_code": "unavailable"}, "failed"),
        ({"type": "bash_code_execution_result", "return_code": 2}, "failed"),
        ({"type": "advisor_result", "text": "error"}, "completed"),
    ],
)
def test_a_server_tool_fails_by_its_result_s_type(chat, content, status):
    result = {"type": "web_search_tool_result", "tool_use_id": "s", "content": content}
    start = use("s", "web_search", query="x") | {"type": "server_tool_use"}
    assert story(chat(user("Go"), assistant(start, result))).calls[0]["status"] == status


def test_a_call_cancelled_with_its_sibling_never_ran(chat):
    error = "<tool_use_error>Sibling tool call errored</tool_use_error>"
    rounds = [it for n in "abcd" for it in (assistant(use(n)), outcome(n, error, True))]
    path = chat(user("Go"), *rounds, assistant("Done"))
    assert ({call["status"] for call in story(path).calls}, kinds_found(path)) == (
        {"cancelled"},
        [],
    )


@pytest.mark.parametrize(
    ("tool", "reason"), [("AskUserQuestion", "question"), ("ExitPlanMode", "plan")]
)
def test_waiting_for_a_person_is_no_hang(chat, tool, reason):
    path = chat(user("Go"), assistant(use("a", tool, plan="x")), start=ago(1800))
    stats = Run.open(path).stats()
    assert (stats.status, stats.waiting_for, kinds_found(path)) == ("running", reason, [])


def test_a_wait_for_permission_is_not_the_command_s_time(chat):
    times = [(ago(600 - it)).isoformat() for it in (0, 302, 310)]
    records = assistant(use("a")), progress(2), outcome("a")
    timed = (record | {"timestamp": time} for record, time in zip(records, times, strict=True))
    [call] = story(chat(user("Go"), *timed, start=ago(601))).calls
    assert (round(call["waitedMs"], -3), round(call["durationMs"], -3)) == (300_000, 10_000)


@pytest.mark.parametrize("message", ["Building", {"type": "user", "uuid": 7}])
def test_progress_counts_though_its_message_is_no_record(chat, message):
    beats = [progress(1), progress(2)]
    for beat in beats:
        beat["data"]["message"] = message
    opened = Run.open(chat(user("Go"), assistant(use("a")), *beats))
    assert (opened.timeline.active_at.second, opened.timeline.last_at.second) == (2, 3)
    assert opened.losses() == []


def test_progress_with_no_new_output_is_no_sign_of_life(chat):
    beats = progress(1, "one"), progress(2, "two"), progress(3, "two"), progress(4, "two")
    timeline = Run.open(chat(user("Go"), assistant(use("a")), *beats)).timeline
    assert (timeline.active_at.second, timeline.last_at.second) == (3, 5)


@pytest.mark.parametrize(
    ("ending", "age", "status"),
    [
        ([assistant("Next I will")], 5, "running"),
        ([assistant("Next I will", stop="tool_use")], 600, "running"),
        ([assistant("Done")], 600, "completed"),
        ([assistant("Done", stop="end_turn")], 5, "completed"),
        ([assistant("Done"), system("stop_hook_summary", hookErrors=[])], 5, "completed"),
    ],
)
def test_a_run_does_not_flip_to_completed_within_a_response(chat, ending, age, status):
    assert Run.open(chat(user("Go"), *ending, start=ago(age))).stats().status == status


def test_an_interrupted_run_is_cancelled(chat):
    stats = story(chat(user("Go"), assistant("I"), user("[Request interrupted by user]"))).stats
    assert (stats["status"], stats["outcome"]) == ("idle", "cancelled")


def test_a_result_lost_at_a_compaction_is_no_hang(chat):
    later = assistant("Done", timestamp="2026-03-02T09:30:00Z")
    path = chat(user("Go"), assistant(use("a")), system("compact_boundary"), later)
    assert (story(path).stats["status"], kinds_found(path)) == ("completed", [])


@pytest.mark.parametrize(("quiet_s", "kinds"), [(5, []), (900, ["hang"])])
def test_a_subagent_hangs_only_once_it_is_silent(chat, quiet_s, kinds):
    def copy(record):
        data = {"type": "agent_progress", "agentId": "x", "message": record}
        time = ago(quiet_s).isoformat()
        return {"type": "progress", "data": data, "parentToolUseID": "t", "timestamp": time}

    task = assistant(use("t", "Task", prompt="Look"))
    path = chat(user("Go"), task, copy(assistant(use("a"))), copy(outcome("a")), start=ago(3600))
    assert kinds_found(path) == kinds


def test_an_edit_has_the_hunks_that_were_recorded(chat):
    hunks = [
        {"oldStart": 3, "newStart": 3, "lines": ["+c", " a", "-c"]},
        {"oldStart": 40, "newStart": 40, "lines": ["-x", "+y", "\\ No newline at end of file"]},
    ]
    edited = outcome("e", toolUseResult={"filePath": "/work/shop/a", "structuredPatch": hunks})
    path = chat(user("Go"), assistant(use("e", "Edit", file_path="/work/shop/a")), edited)
    assert [it["oldStart"] for it in story(path).calls[0]["diffs"][0]["hunks"]] == [3, 40]
    work = diagnosis_of(path).work
    assert (work.lines_added, work.lines_removed, work.may_be_incomplete) == (2, 2, False)


def test_files_that_commands_changed_are_listed_and_moves_followed(chat):
    written = assistant(use("w", "Write", file_path="/work/shop/a.py", content="x")), outcome("w")
    moved = assistant(use("m", command="git mv a.py b.py && rm c.py")), outcome("m")
    failed = assistant(use("f", command="rm d.py")), outcome("f", "Exit code 1", True)
    work = diagnosis_of(chat(user("Go"), *written, *moved, *failed)).work
    assert (work.files_changed, work.may_be_incomplete) == (2, True)
    assert work.changed_by_commands == ["/work/shop/b.py", "/work/shop/c.py"]


def test_what_an_advisor_and_a_compaction_spent_is_added_once(chat):
    parts = [("compaction", 900), ("message", 4), ("advisor_message", 70), ("message", 6)]
    lines = assistant("A", id="m"), assistant("B", id="m")
    for line in lines:
        iterations = [{"type": kind, "input_tokens": count} for kind, count in parts]
        line["message"]["usage"]["iterations"] = iterations
    told = story(chat(user("Go"), *lines))
    assert (told.tokens, told.stats["context"]["used"]) == ((980, 5), 6)


@pytest.mark.parametrize(("sizes", "total"), [((10, 20, 30), 60), ((10, 10, 10), 30)])
def test_a_gateway_s_responses_count_though_they_share_an_id(chat, sizes, total):
    records = [user("Go")]
    for number, size in enumerate(sizes):
        fields = {"id": "relay", "usage": (size, 0, 0, 1), "stop": "tool_use"}
        call = assistant(use(str(number)), **fields)
        records += assistant("Looking", **fields), call, outcome(str(number))
    assert story(chat(*records)).tokens == (total, 3)


def test_a_response_whose_lines_lie_between_results_counts_once(chat):
    fields = {"id": "msg_1", "stop": "tool_use"}
    records = assistant(use("a"), **fields), outcome("a"), assistant(use("b"), **fields)
    assert story(chat(user("Go"), *records)).tokens == (10, 5)


def headless(tmp_path, *records):
    start = system("init", cwd="/work/shop", model="model-a")
    lines = (json.dumps(it | {"session_id": SESSION}) + "\n" for it in (start, *records))
    (tmp_path / "out.jsonl").write_text("".join(lines))
    return tmp_path / "out.jsonl"


@pytest.mark.parametrize(
    ("result", "status", "code"),
    [
        ({"subtype": "success"}, "completed", 0),
        ({"subtype": "success", "is_error": True, "result": "API Error"}, "failed", 1),
        ({"subtype": "error_max_turns"}, "failed", 1),
    ],
)
def test_stream_json_is_a_run_with_its_true_ending(tmp_path, result, status, code):
    figures = {"duration_ms": 900, "total_cost_usd": 0.5}
    usage = {"input_tokens": 20, "output_tokens": 70}
    path = headless(
        tmp_path,
        assistant(use("t", "Task", prompt="Look")),
        assistant("Seen", parent_tool_use_id="t"),
        outcome("t"),
        assistant("Done", stop="end_turn"),
        {"type": "result", "usage": usage, **figures, **result},
    )
    told = story(path)
    assert (told.stats["status"], told.tokens, told.replies) == (status, (30, 75), ["Done"])
    assert (told.stats["durationMs"], told.stats["cost"]["amount"]) == (900, 0.5)
    assert run("diagnose", path, "--check").returncode == code


def test_stream_json_with_no_result_has_not_ended(tmp_path):
    assert (
        story(headless(tmp_path, assistant("Done", stop="end_turn"))).stats["status"] == "running"
    )


OTHER = "0a1b2c3d-0000-4000-8000-000000000002"


@pytest.mark.parametrize(
    ("records", "title"),
    [
        ([{"type": "custom-title", "customTitle": "Theirs", "sessionId": OTHER}], "Go north"),
        ([{"type": "summary", "summary": "Theirs", "leafUuid": "elsewhere"}], "Go north"),
        ([{"type": "summary", "summary": "Ours", "leafUuid": "first"}], "Ours"),
        (
            [
                {"type": "custom-title", "customTitle": "Mine"},
                {"type": "ai-title", "aiTitle": "Its"},
            ],
            "Mine",
        ),
    ],
)
def test_the_title_is_the_user_s_then_the_agent_s_and_never_another_session_s(chat, records, title):
    path = chat(user("Go north", uuid="first"), *records)
    assert (story(path).stats["title"], Run.open(path).issue_id) == (title, SESSION)


def test_the_branch_and_the_session_that_was_forked_are_recorded(chat):
    copied = user("Go", gitBranch="main", forkedFrom={"sessionId": OTHER})
    stats = story(
        chat(copied, assistant("A", gitBranch="fix"), assistant("B", gitBranch="HEAD"))
    ).stats
    assert (stats["branch"], stats["forkedFrom"]) == ("fix", OTHER)


@pytest.mark.parametrize(("is_error", "status"), [(False, "cancelled"), (True, "completed")])
def test_a_background_command_that_the_agent_stops_is_cancelled(chat, is_error, status):
    began = outcome("a", "Running", toolUseResult={"backgroundTaskId": "b1"})
    stopping = assistant(use("s", "TaskStop", task_id="b1")), outcome("s", "Told", is_error)
    run = story(chat(user("Go"), assistant(use("a")), began, *stopping))
    assert (run.calls[0]["status"], run.calls[0]["output"]) == (status, "Running")
