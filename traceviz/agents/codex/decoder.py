"""The records of a Codex rollout, as updates.

Content is recorded twice, as response items and as events, so the events that mirror an item
are bookkeeping. Newer files mark their turns; in older ones a turn runs from prompt to prompt.
"""

from typing import Any

from traceviz.agents.codex.calls import call_result, call_start, leaves_a_process
from traceviz.agents.codex.content import injected_notice, texts_and_images, typed
from traceviz.agents.codex.history import HeldLine, Replay, TokenCounter
from traceviz.agents.codex.wire import (
    READER,
    Message,
    Record,
    SessionMeta,
    TokenInfo,
    is_old_header,
)
from traceviz.agents.json_lines import convert, load_object, whole_number
from traceviz.agents.tool_inputs import command_of
from traceviz.agents.transcript import TranscriptDecoder
from traceviz.model.updates import At, Call, Context, Notice, Spent, Status
from traceviz.text import plural

_CALL_ENDS = ("exec_command_end", "patch_apply_end", "mcp_tool_call_end")
_CALL_ITEMS = ("CommandExecution", "FileChange", "McpToolCall")


class CodexDecoder(TranscriptDecoder[Record]):
    _reader = READER

    def __init__(self, *, rereading: bool = False) -> None:
        super().__init__(rereading=rereading)
        self._meta: SessionMeta | None = None
        self._replay: Replay | None = None
        self._counter = TokenCounter()
        # Whether the open turn was begun by `task_started`, and whether the agent has acted in it.
        self._marked = self._acted = False
        # Tool names by call id; and the calls with no result yet, and whether they have failed.
        self._names: dict[str, str | None] = {}
        self._open: dict[str, bool] = {}
        self._polled: set[str] = set()
        self._turn_id: Any = None
        # An error that the agent has not got past.
        self._error: str | None = None

    def _read(self, record: Record, raw: bytes, start: int, stop: int) -> None:
        kind, payload = record.type, record.payload
        if payload is None:
            payload = load_object(raw)
            kind = "session_meta" if is_old_header(payload) else "response_item"
        if not isinstance(payload, dict):
            payload = {}
        if kind == "session_meta" and self._meta is None:
            self._begin(convert(payload, SessionMeta), (start, stop, record.timestamp, None))
        elif self._replay and self._holds(
            self._replay, HeldLine(record, raw, start, stop), payload
        ):
            return
        at: At = start, stop, record.timestamp, self.shared.session
        label = str(payload.get("type") or payload.get("record_type") or kind)
        count = len(self._out)
        if self._replay:
            if label == "token_count":
                self._counter.spent(convert(payload.get("info") or {}, TokenInfo))
        elif kind == "response_item":
            self._read_item(label, payload, at)
        elif kind == "event_msg":
            self._read_event(label, payload, at)
        elif kind == "compacted":
            self._notice(
                Notice(
                    *at, "compaction", "Context compacted", detail=str(payload.get("message") or "")
                )
            )
        if len(self._out) == count:
            self._bookkeeping(
                at, f"inherited {label}" if self._replay else label, raw, self._parent
            )
        if kind == "turn_context" and isinstance(payload.get("model"), str) and not self._replay:
            self._tell(at, model=payload["model"])

    def _holds(self, replay: Replay, line: HeldLine, payload: dict[str, Any]) -> bool:
        """Return whether the line must wait. If not, put out those that waited before it."""
        if replay.is_over_at(line.record, payload):
            self._replay = None
        elif replay.may_open_own_turn(line.record, payload):
            if "role" in payload:
                convert(payload, Message)  # A bad line is reported under its own number.
            replay.held.append(line)
            return True
        held, replay.held = replay.held, []
        for record, raw, start, stop in held:
            if self._replay is None and payload.get("type") == "task_started":
                self._read(record, raw, start, stop)
            else:
                at: At = start, stop, record.timestamp, self.shared.session
                self._bookkeeping(at, f"inherited {record.type}", raw, self._parent)
        return False

    def _begin(self, meta: SessionMeta, at: At) -> None:
        """Begin the session. Only the first `session_meta` describes the file."""
        self._meta = meta
        self.shared.session = self.shared.session or meta.id
        self.shared.ids.add(meta.id)
        at = *at[:3], self.shared.session
        self._begin_session(at, meta.cwd)
        agent = f"Codex {meta.cli_version or ''}".rstrip()
        self._tell(at, issue_id=meta.id, identifier=meta.id[:13], agent=agent)
        is_fork = meta.forked_from_id or meta.subagent_history_start_ordinal
        self._counter = TokenCounter(inherits=bool(is_fork or meta.history_base))
        if is_fork and not self._rereading:
            self._replay = Replay(meta)

    def _notice(self, notice: Notice) -> None:
        notice.parent = notice.parent or self._parent
        self._out.append(notice)

    def _act(self, at: At) -> None:
        self._acted, self._error = True, None
        self._counter.is_own = True
        if self._parent is None:
            self._work(at)

    # Response items.

    def _read_item(self, kind: str, item: dict[str, Any], at: At) -> None:
        if kind in ("message", "agent_message"):
            self._read_message(convert(item, Message), at)
        elif kind == "reasoning":
            thought = convert(item, Message)
            if texts := texts_and_images(thought.summary or thought.content)[0]:
                self._act(at)
                self._say(at, "thought", "\n\n".join(texts), self._parent)
        elif kind.endswith("_call"):
            self._act(at)
            self._start_call(call_start(at, kind, item))
        elif kind.endswith("_output"):
            self._end_call(item, at)

    def _read_message(self, message: Message, at: At) -> None:
        texts, images = texts_and_images(message.content)
        if message.role == "assistant":
            self._act(at)
            self._say(at, "agent", "\n\n".join(texts), self._parent, images)
        elif message.author:
            self._notice(
                Notice(*at, "notice", f"A message from {message.author}", detail="\n".join(texts))
            )
        elif message.role != "user":
            return
        elif (own := typed(texts)) or images:
            if self._parent is None and not (self._marked and self._turn_open):
                self._start_turn(at)
                self._marked = self._acted = False
            self._say(at, "user", "\n\n".join(own), self._parent, images)
        elif texts and texts[0].startswith("<turn_aborted>") and self._parent is None:
            if not self._marked:  # Otherwise an event says so too.
                self._end_turn(at, "cancelled", "interrupted", "Aborted: interrupted")
        elif texts and (notice := injected_notice(at, texts[0])):
            self._notice(notice)

    def _start_call(self, call: Call) -> None:
        call.parent = self._parent
        self._names[call.call_id] = call.name
        if call.status == "running":
            self._open[call.call_id] = False
        if call.spawns:
            self.shared.spawns.opened(call.call_id)
        self._out.append(call)

    def _end_call(self, item: dict[str, Any], at: At) -> None:
        call, agent_id = call_result(at, item, self._names.get(str(item.get("call_id"))))
        call.parent = self._parent
        if self._open.pop(call.call_id, False):
            call.status = "failed"
        if leaves_a_process(item):
            self._polled.add(call.call_id)
        self.shared.spawns.returned(call.call_id)
        if agent_id and self._names.get(call.call_id) == "spawn_agent":
            self.shared.spawns.link(agent_id, call.call_id)
        self._out.append(call)

    # Events.

    def _read_event(self, kind: str, event: dict[str, Any], at: At) -> None:
        item = event["item"] if isinstance(event.get("item"), dict) else {}
        if kind == "token_count":
            self._count(convert(event.get("info") or {}, TokenInfo), at)
        elif kind in ("task_started", "task_complete", "turn_aborted"):
            self._read_turn_mark(kind, event, at)
        elif kind in _CALL_ENDS or (kind == "item_completed" and item.get("type") in _CALL_ITEMS):
            self._read_call_end(item or event, at)
        elif kind == "collab_agent_spawn_end" and event.get("new_thread_id"):
            self.shared.spawns.link(str(event["new_thread_id"]), str(event.get("call_id")))
        elif item.get("type") == "SubAgentActivity" and str(item.get("id")) in self._names:
            self.shared.spawns.link(str(item.get("agent_thread_id")), str(item["id"]))
        elif kind in ("error", "stream_error"):
            self._error = _error_text(event)
            self._notice(Notice(*at, "notice", self._error, status="failed"))
        elif kind == "thread_rolled_back":
            undone = plural(convert(event.get("num_turns", 1), int), "turn")
            self._notice(Notice(*at, "notice", f"The user undid {undone}"))
        elif kind == "thread_name_updated":
            self._tell(at, session_title=str(event.get("thread_name") or ""))

    def _count(self, info: TokenInfo, at: At) -> None:
        if usage := self._counter.spent(info):
            self._out.append(Spent(*at, usage, None, self._parent))
        if self._parent is None and (used := info.last_token_usage.total_tokens):
            self._out.append(Context(*at, used, info.model_context_window))

    def _read_turn_mark(self, kind: str, event: dict[str, Any], at: At) -> None:
        error = _error_text(event["error"]) if event.get("error") else None
        if self._parent is not None:
            if error:
                self._notice(Notice(*at, "notice", error, status="failed"))
        elif kind == "task_started":
            # Some versions write the prompt first, and it has then begun this turn.
            if self._marked or self._acted or not self._turn_open:
                self._start_turn(at, open_ended=False)
            self._marked, self._acted = True, False
            self._turn_id, self._error = event.get("turn_id"), None
        elif (
            self._turn_id
            and event.get("turn_id") not in (None, self._turn_id)
            and not self._rereading
        ):
            return  # The late end of a turn that the next has replaced.
        elif kind == "turn_aborted":
            reason = str(event.get("reason") or "interrupted")
            self._end_turn(at, "cancelled", reason, f"Aborted: {reason}")
        else:
            error = error or self._error
            self._end_turn(at, "failed" if error else "completed", None, error or "")

    def _read_call_end(self, end: dict[str, Any], at: At) -> None:
        """A structured result. It may come before the call's own, or long after, or for a
        command that a script ran, which has no call.
        """
        call_id = str(end.get("call_id") or end.get("id"))
        code = whole_number(end.get("exit_code"))
        failed = bool(code) or _reports_failure(end)
        if call_id in self._open:
            self._open[call_id] |= failed
        elif call_id in self._names and not self._rereading:
            if failed:
                # A process that was left running fails in the poll that sees it.
                status: Status | None = None if call_id in self._polled else "failed"
                late = Call(*at, call_id, False, status, exit_code=code, parent=self._parent)
                self._out.append(late)
        elif end.get("source") != "user_shell" and (text := _describe(end)):
            script = next((each for each in self._open if self._names[each] == "exec"), None)
            output = str(end.get("aggregated_output") or end.get("stdout") or "")
            notice = Notice(*at, "command", text, None, "failed" if failed else "completed", output)
            notice.exit_code, notice.parent = code, script
            self._notice(notice)


def _error_text(error: Any) -> str:
    return str(error.get("message") or "Error") if isinstance(error, dict) else str(error)


def _reports_failure(end: dict[str, Any]) -> bool:
    result = end["result"] if isinstance(end.get("result"), dict) else {}
    answer = result["Ok"] if isinstance(result.get("Ok"), dict) else result
    flags = "Err" in result, answer.get("isError"), answer.get("is_error")
    return any(flags) or end.get("success") is False or end.get("status") in ("failed", "declined")


def _describe(end: dict[str, Any]) -> str | None:
    changes = end.get("changes")
    return command_of(end) or (f"Patch {', '.join(changes)}" if isinstance(changes, dict) else None)
