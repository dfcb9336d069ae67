import pytest

from tests.support.lines import line, notify, prompt, say
from tests.support.parsing import parse
from traceviz.agents.trace.line_types import NOTICE_TYPES
from traceviz.agents.trace.notices import LINE_NOTICES

OPTIONS = [
    {"optionId": "yes", "name": "Yes", "kind": "allow_once"},
    {"optionId": "no", "name": "No", "kind": "reject_once"},
]


def plan(*statuses):
    entries = [{"content": f"Step {n}", "status": status} for n, status in enumerate(statuses, 1)]
    return notify("plan", entries=entries)


def hook(status, **fields):
    message = {
        "status": status,
        "hookName": "before_run",
        "command": "setup",
        "cwd": "/w",
        **fields,
    }
    return line("hook_execution", message, None)


def test_a_plan_gets_a_row_whenever_it_changes():
    first, second = parse(
        plan("pending", "pending"), plan("pending", "pending"), plan("completed", "in_progress")
    ).events
    assert (first["text"], second["text"]) == ("0 of 2 done · Step 1", "1 of 2 done · Step 2")
    assert second["entries"][0] == {"content": "Step 1", "status": "completed"}


def test_each_run_of_a_hook_is_one_row():
    trace = parse(hook("started"), hook("failed", exitCode=2, error="no disk"), hook("started"))
    assert [(e["status"], e["exitCode"], e["detail"], e["durationMs"]) for e in trace.events] == [
        *(("failed", 2, "no disk", 1000), ("running", None, None, None))
    ]


@pytest.mark.parametrize(
    ("selected", "text"),
    [(None, "not given"), (OPTIONS[0], "given"), (OPTIONS[1], "refused"), ("no", "refused")],
)
def test_permission_outcomes(selected, text):
    request = {"toolCall": {"rawInput": {"command": "rm -r out"}}, "options": OPTIONS}
    [event] = parse(line("approval_required", {"request": request, "selected": selected})).events
    assert (event["sort"], event["text"]) == ("permission", f"Permission {text}: rm -r out")


def test_a_compaction_gathers_its_summary():
    chunk = {"kind": "compaction_summary_chunk", "compactionId": "k"}
    [event] = parse(
        notify("compaction_update", compactionId="k", status="in_progress"),
        say("So ", **chunk),
        say("far", **chunk),
        notify("compaction_update", compactionId="k", status="completed"),
    ).events
    assert (event["sort"], event["status"], event["detail"]) == (
        "compaction",
        "completed",
        "So far",
    )


def test_checkpoints_and_losses():
    trace = parse(
        line("checkpoint", {"label": "Tests pass"}),
        line("updates_dropped", {"count": 1200}, None),
        line("malformed", "wrong session"),
    )
    assert [(event["sort"], event["text"]) for event in trace.events] == [
        ("checkpoint", "Tests pass"),
        ("loss", "1,200 updates could not be recorded"),
        ("loss", "An update was lost: wrong session"),
    ]


def test_the_title_is_the_issue_s_else_the_session_s_else_the_prompt_s():
    updates = [
        prompt("First line\nand more"),
        notify("session_info_update", title="Session"),
        line("stderr", "", traceviz={"version": 1, "title": "Issue", "model": "m"}),
    ]
    titles = [parse(*updates[:count]).stats["title"] for count in (1, 2, 3)]
    assert titles == ["First line", "Session", "Issue"]


def test_a_compaction_that_failed_says_so_and_why():
    failed = notify("compaction_update", compactionId="1", status="failed", error="Too long")
    [event] = parse(prompt(), failed).of_kind("notification")
    assert (event["text"], event["detail"]) == ("Compacting the context failed", "Too long")


def test_a_subagent_that_refused_has_failed():
    state = {"state": "idle", "stopReason": "refusal"}
    [event] = parse(prompt(), notify("subagent_update", sessionId="c", state=state)).events[2:]
    assert event["status"] == "failed"


def test_what_an_editor_is_told_and_odd_metadata_cost_no_row_and_no_line():
    odd = notify("tool_call", toolCallId="c", title="ls", _meta={"codex": "x"})
    parsed = parse(prompt(), notify("cursor_update"), notify("prompt_suggestions_update"), odd)
    assert ([it["kind"] for it in parsed.events[2:]], parsed.problems) == (["tool_call"], [])


def test_each_type_of_notice_has_a_reader():
    assert set(LINE_NOTICES) == NOTICE_TYPES
