"""The invented runs that a release is given to store. Only `tests.release.keep` uses them."""

from tests.agents.claude.hooks import support as hooks
from tests.capture.acp import scripts as acp
from tests.support import claude, codex, lines
from tests.support.claude import assistant, of_agent, outcome, use, user

SECRET = "API_TOKEN=n0tAr3alT0k3nX9q2Lw7Zk4"
CHILD_THREAD = "01900000-0000-7000-8000-000000000006"
PIXEL = {"type": "image", "mimeType": "image/gif", "data": "R0lGODlhAQABAAAAACw="}


def updates():
    """A run with every kind of event, a loop, and a call that never ends."""
    about = {"agent": "toy", "model": "model-a", "title": "Late fees", "project": "/work/library"}
    plan = [{"content": "Mend the fee", "priority": "high", "status": "pending"}]
    hook = {"command": "make setup", "cwd": "/work/library", "hookName": "before_run"}
    cost = {"amount": 0.25, "currency": "USD"}
    failed = {"terminal_exit": {"exit_code": 1}}
    loop = [
        step
        for n in range(6)
        for step in (
            lines.call(f"test{n}", "pytest tests/test_fees.py"),
            40,
            lines.result(f"test{n}", "E   KeyError: 'due'\n1 failed", "failed", _meta=failed),
        )
    ]
    return [
        lines.prepared("/work/library"),
        lines.line("hook_execution", hook | {"status": "started"}, None),
        lines.line("hook_execution", hook | {"status": "completed", "exitCode": 0}, None),
        lines.started() | {"traceviz": about | {"url": "https://issues.example/LIB-1"}},
        lines.prompt("Late fees are doubled. Mend the fee tests ✓"),
        lines.think("Start with the tests."),
        lines.notify("plan", entries=plan),
        lines.say("I will run "),
        lines.say("the tests."),
        lines.call("env", "env"),
        lines.result("env", f"{SECRET}\nOWNER=ada@library.example"),
        *loop,
        lines.edit(
            "skip", "tests/test_fees.py", "def test_a():", "@pytest.mark.skip\ndef test_a():"
        ),
        lines.call("task", name="Task", kind="think", rawInput={"prompt": "Find the fee"}),
        lines.under("task", lines.call("grep", "grep -r fee .")),
        lines.under("task", lines.result("grep", "fees.py:3")),
        lines.result("task", "It is in fees.py"),
        lines.notify("agent_message_chunk", content=PIXEL),
        lines.notify("usage_update", used=9_000, size=200_000, cost=cost),
        lines.line("checkpoint", {"label": "Fee found"}),
        lines.done(usage=lines.tokens(9_000, 400)),
        lines.prompt("Now the reminders"),
        lines.line("stderr", "retrying", None),
        lines.line("weather", {"sky": "grey"}),
        lines.call("cut", "make reminders"),
        lines.line("turn_failed", "The model API answered 500"),
        lines.exited(),
    ]


def hook_payloads():
    test, read = hooks.call("c1", command="make test"), hooks.call("c3", "Read", file_path="a.py")
    edit = hooks.call("c2", "Edit", file_path="/shop/till.py", old_string="- 1", new_string="+ 1")
    task = hooks.call("c4", "Agent", prompt="Read a.py", description="Read")
    child = {"agent_id": "a1", "agent_type": "Explore"}
    return [
        hooks.payload("SessionStart", source="startup", model="model-a"),
        hooks.prompt(f"Mend the till. Use {SECRET}"),
        hooks.start(test),
        hooks.payload("PostToolUseFailure", **test, error="Exit code 2\n1 failed"),
        hooks.start(edit),
        hooks.payload("PermissionRequest", tool_name="Edit", tool_input=edit["tool_input"]),
        hooks.result(edit, {"filePath": "/shop/till.py"}),
        hooks.start(task),
        hooks.payload("SubagentStart", **child),
        hooks.start(read, **child),
        hooks.batch(read, "print(1)", **child),
        hooks.payload("SubagentStop", last_assistant_message="It prints 1.", **child),
        hooks.result(task, {"agentId": "a1", "content": [acp.text("It prints 1.")]}),
        hooks.payload("PostCompact", trigger="auto", compact_summary="The till is mended."),
        hooks.stop(),
        hooks.prompt("Ship it."),
        hooks.payload("StopFailure", error="rate_limit"),
        hooks.payload("SessionEnd", reason="other"),
    ]


def connection():
    """Both sides of an Agent Client Protocol connection."""
    call = {"toolCallId": "c1", "title": "make", "kind": "execute", "rawInput": {"command": "make"}}
    options = [{"optionId": "yes", "name": "Allow", "kind": "allow_once"}]
    diff = {"type": "diff", "path": "/work/shop/Makefile", "oldText": None, "newText": "all:\n"}
    return [
        *acp.opening(),
        acp.prompt(1, "Build it"),
        acp.update("agent_thought_chunk", content=acp.text("Try make.")),
        acp.update("tool_call", status="pending", **call),
        acp.ask("agent", 1, "session/request_permission", toolCall=call, options=options),
        acp.answer("client", 1, outcome={"outcome": "selected", "optionId": "yes"}),
        acp.update("tool_call_update", toolCallId="c1", status="failed", rawOutput="No targets"),
        acp.update("tool_call", toolCallId="c2", kind="edit", status="completed", content=[diff]),
        acp.say("It builds."),
        acp.stop(1, usage=lines.tokens(700, 30)),
        acp.prompt(2, "Test it"),
        acp.stop(2, "cancelled"),
    ]


def claude_files():
    """Each file's bytes, and how many of its lines were written when it was first imported."""
    edit = use("edit", "Edit", file_path="/work/shop/tax.py", old_string="19", new_string="20")
    main = [
        user("Raise the tax rate"),
        assistant({"type": "thinking", "thinking": "Where is it?"}, id="m1", usage=(9, 0, 800, 1)),
        assistant(use("task", "Agent", prompt="Find the rate"), id="m1", usage=(9, 0, 800, 60)),
        outcome("task", "It is in tax.py", toolUseResult={"agentId": "a1"}),
        assistant(edit, id="m2", usage=(5, 800, 90, 70)),
        outcome("edit", "Updated"),
        assistant(use("test", command=f"{SECRET} make test"), id="m3"),
        outcome("test", "Exit code 1\n1 failed", True),
        assistant("One test still fails.", id="m4", stop="end_turn"),
        user("Leave it"),
        assistant("Left.", id="m5", stop="end_turn"),
    ]
    child = of_agent(
        "a1",
        user("Find the rate"),
        assistant(use("grep", "Grep", pattern="RATE"), id="m6"),
        outcome("grep", "tax.py:1"),
        assistant("It is in tax.py", id="m7", stop="end_turn"),
    )
    return {
        f"{claude.SESSION}.jsonl": (claude.encode(main), 3),
        f"{claude.SESSION}/subagents/agent-a1.jsonl": (claude.encode(child), 2),
    }


def codex_files():
    """As `claude_files`."""
    patch = "*** Begin Patch\n*** Update File: tax.py\n@@\n-19\n+20\n*** End Patch"
    main = [
        codex.meta(),
        codex.record("turn_context", model="model-b"),
        codex.event("task_started", turn_id="t1"),
        codex.message("user", "Raise the tax rate"),
        codex.function("test", cmd="make test"),
        codex.counted(900, 40, (900, 40)),
        codex.output("test", "Process exited with code 1\nOutput:\n1 failed"),
        codex.function("spawn", "spawn_agent", message="Find the rate"),
        codex.output("spawn", f'{{"agent_id": "{CHILD_THREAD}"}}'),
        codex.item("custom_tool_call", call_id="patch", name="apply_patch", input=patch),
        codex.item("custom_tool_call_output", call_id="patch", output="Success."),
        codex.message("assistant", {"type": "output_text", "text": "Raised."}),
        codex.counted(2_000, 90, (1_100, 50)),
        codex.event("task_complete", turn_id="t1"),
    ]
    child = [
        codex.meta(CHILD_THREAD, codex.THREAD),
        codex.event("task_started", turn_id="t2"),
        codex.message("user", "Find the rate"),
        codex.function("grep", cmd="grep -r RATE"),
        codex.output("grep", "Process exited with code 0\nOutput:\ntax.py:1"),
        codex.counted(300, 10, (300, 10)),
        codex.event("task_complete", turn_id="t2"),
    ]
    return {
        f"rollout-2026-03-02T09-00-00-{codex.THREAD}.jsonl": (codex.encode(main), 6),
        f"rollout-2026-03-02T09-00-07-{CHILD_THREAD}.jsonl": (codex.encode(child), 0),
    }
