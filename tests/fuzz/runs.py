"""Short runs that between them hold most kinds of record, for the fuzzer to start from."""

import json

from tests.support import claude, codex, lines

FAILURE = "\x1b[31mFAILED\x1b[0m test_a.py::test_b - KeyError: 7\r\n1 failed, 2 passed in 0.12s"
PROSE = (
    "# Plan\n\n1. Read `cart.py`, [see](https://example.com)\n\n```python\nx = 'é'\n```\n|a|\n|-|"
)
PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-x = 1\n+x = 2\n*** End Patch"
STEPS = [{"content": "Read", "status": "completed"}, {"content": "Fix", "status": "pending"}]
PICTURE = "iVBORw0KGgo="


def _traces():
    line, notify = lines.line, lines.notify
    opening = [lines.prepared(), lines.started(), lines.prompt("Fix the cart total")]
    loop = [
        each
        for key in "abcd"
        for each in (lines.call(key, "pytest -q"), lines.result(key, FAILURE, "failed"))
    ]
    edits = [lines.edit(f"e{n}", "/w/a.py", f"x = {n % 2}", f"x = {1 - n % 2}") for n in range(4)]
    usage = lines.tokens(900, 80)
    yield [*opening, *loop, lines.say("All tests pass."), lines.done(usage=usage)]
    yield [*opening, *edits, lines.call("slow", "sleep 900"), 900, lines.exited()]
    yield [
        *opening,
        *(lines.think("Hm"), lines.say(PROSE), lines.say(" and \ud83d"), lines.say("\ude00")),
        notify("agent_message_chunk", content={"type": "image", "data": PICTURE}),
        notify("plan", entries=STEPS),
        notify("usage_update", used=190, size=200, cost={"amount": 0.5, "currency": "USD"}),
        notify("compaction_update", compactionId="k", status="completed", summary="So far"),
        notify("notice", severity="error", title="Overloaded", description="Retrying"),
        notify("session_info_update", title="Cart"),
        lines.done(response={"usage": lines.tokens(5, 2, cachedReadTokens=3)}),
    ]
    permission = {"request": {"toolCall": {"toolCallId": "t"}, "options": []}, "selected": None}
    yield [
        line("hook_execution", {"status": "failed", "command": "make", "exitCode": 2}, None),
        *opening,
        lines.call("t", name="Task", _meta={"terminal_output": {"data": FAILURE}}),
        lines.under("t", lines.call("inner")),
        notify("subagent_update", sessionId="child", title="Look"),
        lines.say("Found", "child"),
        line("approval_required", permission),
        line("checkpoint", {"label": "Tests pass"}, traceviz={"usage": usage, "model": "m"}),
        *(line("updates_dropped", {"count": 3}), line("stderr", "warning"), line("new", {"a": 1})),
        line("turn_failed", "timed out"),
    ]


def _claude_runs():
    user, assistant, use, outcome = claude.user, claude.assistant, claude.use, claude.outcome
    picture = {"type": "image", "source": {"media_type": "image/png", "data": PICTURE}}
    patch = {"filePath": "a.py", "structuredPatch": [{"lines": ["-x = 1", "+x = 2"]}]}
    yield [
        user([{"type": "text", "text": "Fix it"}, picture]),
        assistant({"type": "thinking", "thinking": "Hm"}, PROSE, use("a", command="pytest")),
        outcome("a", f"Exit code 1\n{FAILURE}", True),
        assistant(use("b", "Edit", file_path="a.py", old_string="1", new_string="2")),
        outcome("b", toolUseResult=patch),
        assistant(use("c", "TodoWrite", todos=STEPS)),
        assistant("Done", stop="end_turn"),
    ]
    progress = {"agentId": "x", "message": assistant("Looking")}
    yield [
        user("<command-name>/review</command-name><command-args>all</command-args>"),
        assistant(use("t", "Task", prompt="Look"), use("u", "Agent", prompt="Again")),
        *claude.of_agent("y", user("Look"), assistant("Seen")),
        {"type": "progress", "parentToolUseID": "u", "data": progress},
        outcome("t", toolUseResult={"agentId": "y"}),
        user("<task-notification><status>failed</status></task-notification>"),
        user("[Request interrupted by user]"),
    ]
    yield [
        {"type": "ai-title", "aiTitle": "Cart"},
        *(user("<bash-input>ls</bash-input>"), user("<bash-stdout>a</bash-stdout>"), user("Go")),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And"}},
        claude.system("api_error", retryAttempt=1, maxRetries=3, error={"status": 529}),
        claude.system("compact_boundary", compactMetadata={"trigger": "auto", "preTokens": 9}),
        user("So far", isCompactSummary=True),
        assistant("API Error", isApiErrorMessage=True, model="<synthetic>"),
        {"type": "cost-state", "totalCostUSD": 0.5},
    ]


def _codex_runs():
    event, item, message, output = codex.event, codex.item, codex.message, codex.output
    opening = [event("task_started", turn_id=codex.THREAD[:-1] + "9"), message("user", "Fix it")]
    yield [
        *(codex.meta(), codex.record("turn_context", model="m"), *opening),
        item("reasoning", summary=[{"type": "summary_text", "text": "Hm"}]),
        codex.function("a", cmd="pytest"),
        output("a", f"Wall time: 1\nProcess exited with code 1\nOutput:\n{FAILURE}"),
        item("custom_tool_call", call_id="b", name="apply_patch", input=PATCH),
        output("b", json.dumps({"output": "ok", "metadata": {"exit_code": 0}})),
        event("exec_command_end", call_id="z", command=["bash", "-lc", "ls"], exit_code=2),
        *(message("assistant", PROSE), codex.counted(900, 80), event("task_complete")),
    ]
    yield [
        *(codex.meta(forked_from_id="p"), message("user", "Old"), codex.counted(9, 1), *opening),
        codex.function("s", "spawn_agent", message="Look"),
        output("s", json.dumps({"agent_id": "child"})),
        codex.function("p", "update_plan", plan=[{"step": "Read", "status": "pending"}]),
        message("user", "<user_shell_command><command>ls</command></user_shell_command>"),
        codex.record("compacted", message="So far"),
        *(event("error", message="Overloaded"), event("thread_rolled_back", num_turns=1)),
        event("turn_aborted", reason="interrupted"),
    ]


TRACES = list(map(lines.encode, _traces()))
CLAUDE_RUNS = list(map(claude.encode, _claude_runs()))
CODEX_RUNS = list(map(codex.encode, _codex_runs()))
