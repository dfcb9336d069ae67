"""The part of the decoder that follows tool calls, from their start to their last news."""

from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct

from traceviz.agents.codex.background import POLLING_TOOLS, Jobs
from traceviz.agents.codex.calls import asks_to_leave_sandbox, call_start
from traceviz.agents.codex.reports import call_of, diffs_in, outcome_of
from traceviz.agents.codex.results import Result, read_result
from traceviz.agents.codex.scripts import Scripts
from traceviz.agents.codex.subagents import SpawnedAgents
from traceviz.agents.codex.user_text import answers_in
from traceviz.agents.codex.wire import Record
from traceviz.agents.tool_inputs import command_of
from traceviz.agents.transcript import TranscriptDecoder
from traceviz.model.updates import At, Call, Notice, Wait, WaitReason

_WAITING_TOOLS: dict[str | None, WaitReason] = {
    "request_user_input": "question",
    "request_permissions": "permission",
}
# The timeline takes no shorter delay for a wait, so quicker calls need not be looked into.
_QUICK = timedelta(seconds=3)


class OpenCall(Struct, gc=False):
    """What is known of a call that has no result yet."""

    time: datetime | None
    # Results are written together, so a call that overlaps another can seem slower than it was.
    overlaps: bool
    needs_approval: bool = False
    # Its structured report, if that has come first.
    report: Call | None = None
    step_failed: bool = False


class CallDecoder(TranscriptDecoder[Record]):
    """Reads the records about calls. A failure goes to the call that started the work."""

    def __init__(self, *, rereading: bool = False) -> None:
        super().__init__(rereading=rereading)
        # Whether the turn's policy lets Codex ask for approval, and whether a person gives it.
        self._may_ask = self._asks_a_person = True
        # Tool names by call id.
        self._names: dict[str, str | None] = {}
        self._open: dict[str, OpenCall] = {}
        self._jobs = Jobs()
        self._agents = SpawnedAgents()
        self._scripts = Scripts()
        self._reports_commands = False

    def _notice(self, notice: Notice) -> None:
        notice.parent = self._parent
        self._out.append(notice)

    def _start_call(self, kind: str, item: dict[str, Any], at: At) -> None:
        call = call_start(at, kind, item)
        call.parent, name = self._parent, call.name
        self._names[call.call_id] = name
        self._out.append(call)
        if call.status != "running":
            return
        if self._open:
            next(reversed(self._open.values())).overlaps = True
        opened = self._open[call.call_id] = OpenCall(call.time, bool(self._open))
        if name == "exec":
            self._scripts.add(call)
        elif name in POLLING_TOOLS:
            self._out += filter(None, [self._jobs.note_poll(at, call)])
        elif name in _WAITING_TOOLS:
            self._out.append(Wait(*at, call.call_id, _WAITING_TOOLS[name]))
        elif call.spawns:
            self.shared.spawns.opened(call.call_id)
        elif self._may_ask and asks_to_leave_sandbox(call):
            opened.needs_approval = True
            # Approval is not recorded. But a command with no timeout returns soon after it.
            if self._asks_a_person and not call.input.get("timeout_ms"):
                self._out.append(Wait(*at, call.call_id, "permission"))

    def _end_call(self, item: dict[str, Any], at: At) -> None:
        name = self._names.get(str(item.get("call_id")))
        result = read_result(at, item, name)
        call = result.call
        call.parent = self._parent
        self._out.append(call)
        opened = self._open.pop(call.call_id, None) or OpenCall(None, overlaps=False)
        if name in POLLING_TOOLS:
            self._out += filter(None, [self._jobs.read_poll(at, result)])
        else:
            self._settle(result, opened, name)
            self._note_approval(result, opened, name, at)
        if name == "spawn_agent":
            self._note_spawn(call, result.structured or {})
        elif result.structured:
            if name in ("wait_agent", "wait"):
                self._out += self._agents.endings(at, result.structured.get("status"))
            elif name in ("request_user_input", None) and (said := answers_in(result.structured)):
                self._say(at, "user", said, self._parent, (), call.call_id).origin = "answer"

    def _settle(self, result: Result, opened: OpenCall, name: str | None) -> None:
        """Add to a result what was learnt while its call was open, and note work that goes on."""
        call, report = result.call, opened.report
        if report and report.status == "failed":
            call.status, call.refused = "failed", call.refused or report.refused
            call.exit_code = report.exit_code if call.exit_code is None else call.exit_code
        if opened.step_failed or (
            name == "exec" and not self._reports_commands and result.prints_a_failed_command
        ):
            call.status = "failed"
        if result.running:
            job = self._jobs.begin(result, result.running)
            job.has_ended, call.background = bool(report), not report

    def _note_approval(self, result: Result, opened: OpenCall, name: str | None, at: At) -> None:
        """Tell of the time before a call began to run, where that was a wait for approval."""
        call = result.call
        if not opened.needs_approval:
            ended = opened.report.time if opened.report else call.time
            is_slow = ended and opened.time and ended - opened.time >= _QUICK
            if not (is_slow and self._may_ask) or opened.overlaps or name in _WAITING_TOOLS:
                return
        ran_ms = result.ran_ms
        if ran_ms is None and call.refused and not (call.output or "").startswith("aborted"):
            ran_ms = 0
        if ran_ms is not None:
            self._out.append(Wait(*at, call.call_id, ran_ms=ran_ms))

    def _note_spawn(self, call: Call, answer: dict[str, Any]) -> None:
        self.shared.spawns.returned(call.call_id)
        call.background = call.status == "completed"
        if isinstance(agent_id := answer.get("agent_id"), str):
            self.shared.spawns.link(agent_id, call.call_id)
        for name in agent_id, answer.get("task_name"):
            self._agents.link(name, call.call_id)

    def _link_subagent(self, call_id: str, thread_id: str, at: At) -> None:
        """Read an event that names a spawned agent. Its line becomes one of the call's own."""
        self.shared.spawns.link(thread_id, call_id)
        if self._names.get(call_id) == "spawn_agent":
            self._agents.link(thread_id, call_id)
            self._out.append(Call(*at, call_id, spawns=True, late=True))

    def _read_report(self, report: dict[str, Any], at: At) -> None:
        """Read a structured report.

        It may come before its call's result, or long after, or be of a step that a script ran.
        """
        if report.get("source") in ("user_shell", "unified_exec_interaction"):
            return  # A message tells of the first, and a poll's result of the second.
        outcome = outcome_of(at, report)
        call_id, failed = outcome.call_id, outcome.status == "failed"
        if call_id not in self._names:
            self._read_step(call_of(at, report), at)
            return
        if "changes" in report and (diffs := diffs_in(report)):
            self._out.append(Call(*at, call_id, kind="edit", diffs=diffs, late=True))
        if opened := self._open.get(call_id):
            opened.report = outcome
        elif job := self._jobs.by_call.get(call_id):
            job.end(outcome, failed=failed)
            outcome.output, outcome.late = call_of(at, report).output, True
            self._out.append(outcome)
        elif failed and self._names[call_id] not in POLLING_TOOLS:
            outcome.late = True
            self._out.append(outcome)

    def _read_step(self, step: Call, at: At) -> None:
        script = step.parent = self._scripts.parent_of(step, self._is_running)
        step.step = True
        # Read again, the line may come without its script, so it is given in both forms.
        if script or self._rereading:
            self._out.append(step)
        if script is None or self._rereading:
            text = command_of(step.input) or (f"Patch {step.title}" if step.title else step.name)
            notice = Notice(*at, "command", text, None, step.status, step.output)
            notice.exit_code = step.exit_code
            self._notice(notice)
        if script:
            self._reports_commands |= step.kind == "execute"
            if step.status == "failed":
                self._fail_script(script, at)

    def _fail_script(self, script: str, at: At) -> None:
        if opened := self._open.get(script):
            opened.step_failed = True
            return
        if job := self._jobs.by_call.get(script):
            job.has_failed = True
        goes_on = self._is_running(script)
        self._out.append(Call(*at, script, False, "failed", background=goes_on, late=True))

    def _is_running(self, call_id: str) -> bool:
        job = self._jobs.by_call.get(call_id)
        return call_id in self._open or bool(job and not job.has_ended)
