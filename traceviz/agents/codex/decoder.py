"""The records of a Codex rollout, as updates.

Content is recorded twice, as response items and as events, so the story is built from the items
and events only add detail. Newer files mark their turns; in older ones a turn runs from prompt to
prompt.
"""

from typing import Any

from traceviz.agents.codex.call_records import CallDecoder
from traceviz.agents.codex.content import texts_and_images
from traceviz.agents.codex.exec_output import ExecOutput
from traceviz.agents.codex.history import HeldLine, Replay
from traceviz.agents.codex.tokens import TokenCounter
from traceviz.agents.codex.user_text import read_user_text
from traceviz.agents.codex.wire import (
    EXEC_EVENTS,
    READER,
    Message,
    Record,
    SessionMeta,
    TokenInfo,
    error_text,
    field_of,
    is_old_header,
)
from traceviz.agents.json_lines import convert, load_object
from traceviz.model.updates import At, Context, Image, Notice, Origin, Spent

# Newer versions write each of these events as a completed item, which is named after it here.
_REPORTS = {
    *("exec_command_end", "patch_apply_end", "mcp_tool_call_end"),
    *("CommandExecution", "FileChange", "McpToolCall", "DynamicToolCall"),
}
_AGENT_STATES = {"collab_waiting_end": "statuses", "CollabAgentToolCall": "agents_states"}
_REVIEW_STARTS = ("entered_review_mode", "EnteredReviewMode")


class CodexDecoder(CallDecoder):
    _reader = READER

    def __init__(self, *, rereading: bool = False) -> None:
        super().__init__(rereading=rereading)
        self._meta: SessionMeta | None = None
        self._replay: Replay | None = None
        self._counter = TokenCounter()
        self._exec_output = ExecOutput()
        self._model: str | None = None
        # Of the open turn: whether `task_started` marked it, whether it has had a prompt, and
        # whether the agent has acted in it.
        self._marked = self._prompted = self._acted = False
        self._turn_count = 0
        self._turn_id: str | None = None
        self._earlier_turn_ids: set[str | None] = set()
        # While the open turn is a review, how many times its start has been marked.
        self._review_marks: int | None = None
        # An error that the agent has not got past.
        self._error: str | None = None

    def _read(self, record: Record, raw: bytes, start: int, stop: int) -> None:
        kind, payload = record.type, record.payload
        if payload is None:
            payload = load_object(raw)
            if kind and (kind in EXEC_EVENTS or kind == "error"):
                self._read_exec_event(kind, payload, raw, (start, stop, record.timestamp, None))
                return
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
                self._count(payload, at)
            label = f"inherited {label}"
        elif kind == "response_item":
            self._read_item(label, payload, at)
        elif kind == "event_msg":
            self._read_event(label, payload, at)
        elif kind == "compacted":
            summary = str(payload.get("message") or "")
            self._notice(Notice(*at, "compaction", "Context compacted", detail=summary))
        # Read again without the lines before it, an event that was bookkeeping can seem to be news.
        if len(self._out) == count or (self._rereading and kind == "event_msg"):
            self._bookkeeping(at, label, raw, self._parent)
        if kind == "turn_context" and not self._replay:
            self._read_settings(payload, at)

    def _read_exec_event(self, kind: str, event: dict[str, Any], raw: bytes, at: At) -> None:
        count = len(self._out)
        if kind == "thread.started" and self._meta is None and event.get("thread_id"):
            self._begin(SessionMeta(str(event["thread_id"])), at)
        at = *at[:3], self.shared.session
        self._out += self._exec_output.read(kind, event, at)
        if len(self._out) == count:
            self._bookkeeping(at, kind, raw, None)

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
        branch = field_of(meta.git, "branch")
        self._tell(at, branch=str(branch or ""), forked_from=meta.origin_id)
        is_fork = meta.forked_from_id or meta.subagent_history_start_ordinal
        self._counter = TokenCounter(inherits=bool(is_fork or meta.history_base))
        if is_fork and not self._rereading:
            self._replay = Replay(meta)

    def _read_settings(self, settings: dict[str, Any], at: At) -> None:
        self._may_ask = settings.get("approval_policy") != "never"
        self._asks_a_person = settings.get("approvals_reviewer") in (None, "user")
        if isinstance(model := settings.get("model"), str):
            self._model = model
            self._tell(at, model=model)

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
            self._start_call(kind, item, at)
        elif kind.endswith("_output"):
            self._end_call(item, at)

    def _read_message(self, message: Message, at: At) -> None:
        texts, images = texts_and_images(message.content)
        if message.role == "assistant":
            self._act(at)
            said = self._say(at, "agent", "\n\n".join(texts), self._parent, images)
            said.more_follows = self._marked or message.phase == "commentary"
            return
        if message.author:
            headline = f"A message from {message.author}"
            self._notice(Notice(*at, "notice", headline, detail="\n".join(texts)))
        elif message.role == "user":
            self._read_user_message(texts, images, at)
        for text in texts:
            self._out += self._agents.endings_in(at, text, message.author)

    def _read_user_message(self, texts: list[str], images: list[Image], at: At) -> None:
        typed, notices, is_answer = read_user_text(at, texts)
        is_main = self._parent is None
        if typed or images:
            origin: Origin | None = "answer" if is_answer else None
            if is_main and not (self._marked and self._turn_open):
                self._begin_turn(at)
            elif is_main and (self._prompted or self._acted):
                origin = origin or "queued"
            self._prompted = True
            self._say(at, "user", "\n\n".join(typed), self._parent, images).origin = origin
        elif is_main and texts and texts[0].startswith("<turn_aborted>") and not self._marked:
            # In a marked turn, an event says so too.
            self._end_turn(at, "cancelled", "interrupted", "Aborted: interrupted")
        for notice in notices:
            self._notice(notice)

    # Events.

    def _read_event(self, kind: str, event: dict[str, Any], at: At) -> None:
        if kind == "item_completed" and isinstance(event.get("item"), dict):
            event = event["item"]
            kind = str(event.get("type"))
        if kind == "token_count":
            self._count(event, at)
        elif kind in _REPORTS:
            self._read_report(event, at)
        elif kind in ("task_started", "task_complete", "turn_aborted"):
            self._read_turn_mark(kind, event, at)
        elif kind in _AGENT_STATES:
            self._out += self._agents.endings(at, event.get(_AGENT_STATES[kind]))
        elif kind == "collab_agent_spawn_end" and event.get("new_thread_id"):
            self._link_subagent(str(event.get("call_id")), str(event["new_thread_id"]), at)
        elif kind == "SubAgentActivity" and str(event.get("id")) in self._names:
            self._link_subagent(str(event["id"]), str(event.get("agent_thread_id")), at)
        elif kind in ("error", "stream_error"):
            self._error = error_text(event)
            self._notice(Notice(*at, "notice", self._error, status="failed"))
        elif kind in _REVIEW_STARTS and self._parent is None:
            self._begin_review(str(event.get("user_facing_hint") or ""), at)
        elif kind == "thread_rolled_back" and self._parent is None:
            if (turns := convert(event.get("num_turns", 1), int)) > 0:
                self._undo(at, min(turns, 2**31))
        elif kind == "thread_name_updated":
            self._tell(at, title=str(event.get("thread_name") or ""))

    def _count(self, event: dict[str, Any], at: At) -> None:
        info = convert(event.get("info") or {}, TokenInfo)
        usage = self._counter.spent(info, field_of(event.get("rate_limits"), "limit_id"))
        if self._replay:
            return
        if usage:
            summed = usage.input != info.last_token_usage.input_tokens
            self._out.append(Spent(*at, usage, None, self._parent, self._model, summed))
        if self._parent is None and (used := info.last_token_usage.total_tokens):
            self._out.append(Context(*at, used, info.model_context_window))

    # Turns.

    def _begin_turn(self, at: At, *, marked: bool = False) -> None:
        self._start_turn(at, open_ended=not marked)
        self._marked, self._prompted, self._acted = marked, False, False
        self._review_marks = None
        self._turn_count += 1
        if not self._rereading:
            self._open.clear()

    def _begin_review(self, subject: str, at: At) -> None:
        """Begin the turn of a `/review`. It has no prompt, and its work is in another rollout."""
        command = f"/review {subject}".rstrip()
        if not self._turn_open or self._prompted or self._acted:
            self._begin_turn(at)
        self._review_marks = int(self._marked)
        self._notice(Notice(*at, "command", command))
        if self._turn_count == 1:
            self._tell(at, session_title=command)

    def _read_turn_mark(self, kind: str, event: dict[str, Any], at: At) -> None:
        error = error_text(event["error"]) if event.get("error") else None
        turn_id = str(event["turn_id"]) if event.get("turn_id") else None
        if self._parent is not None:
            if error:
                self._notice(Notice(*at, "notice", error, status="failed"))
        elif kind == "task_started":
            self._mark_start(turn_id, at)
        elif self._is_another_turns_end(kind, turn_id):
            return
        elif kind == "turn_aborted":
            reason = str(event.get("reason") or "interrupted")
            self._end_turn(at, "cancelled", reason, f"Aborted: {reason}")
        else:
            error = error or self._error
            self._end_turn(at, "failed" if error else "completed", None, error or "")

    def _mark_start(self, turn_id: str | None, at: At) -> None:
        is_fresh = self._turn_open and not self._acted
        # A review may be marked twice: under the session's turn id, and under the reviewer's.
        if is_fresh and self._review_marks is not None and self._review_marks < 2:
            self._review_marks += 1
        elif self._marked or not is_fresh:  # Otherwise a prompt came first, and began this turn.
            self._begin_turn(at, marked=True)
        self._earlier_turn_ids.add(self._turn_id)
        self._marked, self._turn_id, self._error = True, turn_id, None

    def _is_another_turns_end(self, kind: str, turn_id: str | None) -> bool:
        """Return whether it is the late end of a turn that the open one has replaced."""
        if self._rereading or self._review_marks is not None:
            return False
        if not (turn_id and self._turn_id) or turn_id == self._turn_id:
            return False
        return kind == "turn_aborted" or turn_id in self._earlier_turn_ids
