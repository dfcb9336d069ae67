"""The records of tool calls, of the permissions that they ask for, and of subagents."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from traceviz.agents.copilot import tools
from traceviz.agents.copilot.background import BackgroundShells
from traceviz.agents.copilot.edits import asked_diffs, recorded_diffs
from traceviz.agents.copilot.wire import Data, Record, fields, images_in, objects, string
from traceviz.agents.json_lines import BadLine, check_nesting
from traceviz.agents.tool_inputs import command_of, progress_of
from traceviz.agents.transcript import TranscriptDecoder
from traceviz.model.changes import Diff
from traceviz.model.updates import At, Call, Notice, Status, Wait

_REJECTED = "The user rejected this tool call"
_ANSWER = re.compile(r"User (?:selected|responded): (.+)", re.DOTALL)


class OpenCall(Struct, gc=False):
    """What is needed of a call to read its result."""

    name: str = ""
    kind: str = "other"
    parent: str | None = None
    shell_id: str = ""
    diffs: Sequence[Diff] = ()
    # Whether the words with which the user refused it have been put out.
    has_feedback: bool = False


class CallDecoder(TranscriptDecoder[Record]):
    """The part of the decoder that follows calls. Each method takes the call they nest under."""

    def __init__(self, *, rereading: bool = False) -> None:
        super().__init__(rereading=rereading)
        self._open: dict[str, OpenCall] = {}
        # Calls that a message has asked for and that have not started, with that message's place.
        self._requested: dict[str, tuple[At, dict[str, Any], str | None]] = {}
        self._user_commands: set[str] = set()
        # By the id of each unanswered permission request, its call.
        self._permissions: dict[str, str] = {}
        self._shells = BackgroundShells()
        # By a subagent's id, the key of the row that its work nests under.
        self._subagents: dict[str, str] = {}
        # By the call of each subagent in the background, whether that is still at work.
        self._background_agents: dict[str, bool] = {}

    @property
    def _has_background_work(self) -> bool:
        return self._shells.is_any_running or any(self._background_agents.values())

    def _note_requests(self, data: Data, at: At, parent: str | None) -> None:
        """Remember a message's calls. One whose arguments are invalid ends without starting."""
        for request in objects(data.tool_requests):
            if call_id := string(request.get("toolCallId")):
                self._requested[call_id] = at, request, parent
                if self._rereading:
                    name, arguments = string(request.get("name")), request.get("arguments")
                    self._out.append(_opening(at, call_id, name, arguments, parent))

    def _read_start(self, record: Record, at: At, parent: str | None) -> None:
        data = record.data
        if (call_id := _call_id(record)) not in self._user_commands:
            self._requested.pop(call_id, None)
            self._start(at, call_id, string(data.tool_name), data.arguments, parent)

    def _start(self, at: At, call_id: str, name: str, arguments: Any, parent: str | None) -> None:
        call, given = _opening(at, call_id, name, arguments, parent), fields(arguments)
        if parent is None:
            self._work(at)
        shell_id = string(given.get("shellId") or given.get("sessionId"))
        self._open[call_id] = OpenCall(name, call.kind or "", parent, shell_id, call.diffs)
        self._out.append(call)
        if name in tools.WAITING_TOOLS:
            self._out.append(Wait(*at, call_id, tools.WAITING_TOOLS[name]))
        elif name in tools.POLLING_TOOLS:
            self._out += self._shells.note_poll(at, shell_id)
        elif name == "update_todo" and (steps := tools.steps_in(string(given.get("todos")))):
            self._out.append(Notice(*at, "plan", progress_of(steps), steps=steps, parent=parent))

    def _read_result(self, record: Record, at: At, parent: str | None) -> None:
        data, call_id = record.data, _call_id(record)
        if data.is_user_requested is True or call_id in self._user_commands:
            self._end_user_command(call_id, data, at)
            return
        if call_id in self._requested:
            asked_at, request, asker = self._requested.pop(call_id)
            if not self._rereading:
                name, arguments = string(request.get("name")), request.get("arguments")
                self._start(asked_at, call_id, name, arguments, asker)
        opened = self._open.pop(call_id, None) or OpenCall(parent=parent)
        output = tools.output_of(data)
        call = Call(*at, call_id, False, "completed", output=output, parent=opened.parent)
        # With its start lost, only the result can show that it was a command.
        if opened.kind == "execute" or not opened.name:
            call.output, call.exit_code = tools.split_exit_code(data, output)
        if data.success is False or data.error or call.exit_code:
            call.status = "failed"
        self._out.append(call)
        if data.success is False or data.error:
            is_denied = fields(data.error).get("code") in ("denied", "rejected")
            call.refused = is_denied or output.startswith(_REJECTED)
            if output.startswith(_REJECTED) and (self._rereading or not opened.has_feedback):
                self._say_refusal(output.partition("User feedback:")[2], opened, at)
        else:
            self._read_success(call, opened, fields(data.result), at)

    def _read_success(self, call: Call, opened: OpenCall, result: dict[str, Any], at: At) -> None:
        output = call.output or ""
        if "binaryResultsForLlm" in result:
            call.images = images_in(result["binaryResultsForLlm"])
        if opened.diffs:
            call.diffs = recorded_diffs(opened.diffs, string(result.get("detailedContent")))
        elif opened.name in tools.POLLING_TOOLS or opened.name in tools.STOPPING_TOOLS:
            self._out += self._shells.read_poll(at, call, opened.name, opened.shell_id)
        elif opened.kind == "execute":
            self._shells.note_result(call, opened.shell_id)
        elif opened.name == tools.SPAWNING_TOOL:
            if output.startswith("Agent started in background"):
                call.background = True
                self._background_agents[call.call_id] = True
        elif (opened.name == "ask_user" or self._rereading) and (answer := _ANSWER.match(output)):
            self._say(at, "user", answer[1], opened.parent, (), call.call_id).origin = "answer"

    def _say_refusal(self, words: str, opened: OpenCall, at: At) -> None:
        if words := words.strip():
            opened.has_feedback = True
            self._say(at, "user", words, opened.parent).origin = "refusal"

    # Commands that the person ran.

    def _read_user_command(self, record: Record, at: At, parent: str | None) -> None:
        call_id, data = _call_id(record), record.data
        self._user_commands.add(call_id)
        text = f"! {command_of(data.arguments) or string(data.tool_name)}"
        self._out.append(Notice(*at, "command", text, call_id, begins=True))

    def _end_user_command(self, call_id: str, data: Data, at: At) -> None:
        self._user_commands.discard(call_id)
        output, code = tools.split_exit_code(data, tools.output_of(data))
        status: Status = "failed" if code or data.success is False else "completed"
        self._out.append(Notice(*at, "command", None, call_id, status, output, exit_code=code))

    # Permissions.

    def _read_permission_request(self, record: Record, at: At, parent: str | None) -> None:
        data = record.data
        call_id = string(fields(data.permission_request).get("toolCallId"))
        if call_id in self._open and not data.resolved_by_hook:
            self._permissions[string(data.request_id)] = call_id
            self._out.append(Wait(*at, call_id, "permission"))

    def _read_permission_answer(self, record: Record, at: At, parent: str | None) -> None:
        data, answer = record.data, fields(record.data.result)
        if waiting := self._permissions.pop(string(data.request_id), None):
            self._out.append(Wait(*at, waiting))
        call_id, kind = waiting or string(data.tool_call_id), string(answer.get("kind"))
        if self._rereading:
            self._say_refusal(string(answer.get("feedback")), OpenCall(), at)
        elif opened := self._open.get(call_id):
            # A request that the person dismisses ends the turn, and its call gets no result.
            if kind == "cancelled":
                self._out.append(Call(*at, call_id, status="cancelled", refused=True))
            elif kind.startswith("denied"):
                self._out.append(Call(*at, call_id, refused=True))
                self._say_refusal(string(answer.get("feedback")), opened, at)

    # Subagents.

    def _read_subagent_start(self, record: Record, at: At, parent: str | None) -> None:
        data = record.data
        key = string(data.tool_call_id) or record.agent_id or ""
        self._subagents[record.agent_id or key] = key
        if key in self._open:
            self._out.append(Call(*at, key, spawns=True))
        elif key not in self._background_agents:
            label = string(data.agent_display_name) or "Subagent"
            self._out.append(Notice(*at, "subagent", label, key))

    def _read_subagent_end(self, record: Record, at: At, parent: str | None) -> None:
        """End a background subagent's call. Any other's call has a result of its own."""
        data, call_id = record.data, string(record.data.tool_call_id)
        if call_id in self._background_agents:
            self._background_agents[call_id] = False
            ending = Call(*at, call_id, display=tools.output_of(data) or None, late=True)
            outcome: Status = "cancelled" if data.cancelled else "completed"
            ending.status = "failed" if record.type == "subagent.failed" else outcome
            self._out.append(ending)


def _call_id(record: Record) -> str:
    if call_id := string(record.data.tool_call_id):
        return call_id
    raise BadLine(f"a {record.type} with no toolCallId")


def _opening(at: At, call_id: str, name: str, arguments: Any, parent: str | None) -> Call:
    check_nesting(arguments)
    kind = tools.kind_of(name, arguments)
    call = Call(*at, call_id, True, "running", None, kind, name or None, arguments, parent=parent)
    call.spawns = name == tools.SPAWNING_TOOL
    if kind == "edit":
        call.diffs = asked_diffs(arguments)
    if name == "apply_patch" and type(arguments) is str:
        call.input = {"patch": arguments}
        call.title = ", ".join(diff.path for diff in call.diffs) or None
    elif name in tools.HEADLINED_TOOLS:
        call.title = tools.headline_of(arguments)
    return call
