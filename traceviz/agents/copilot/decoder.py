"""The records of a Copilot CLI session, as updates.

What Copilot calls a turn is one request to the model. A turn here runs from prompt to prompt, and
ends with the request in which the agent has the last word, unless work in the background may wake
it again. Subagents' records lie among the session's own.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from traceviz.agents.copilot.calls import CallDecoder
from traceviz.agents.copilot.notices import NOTICES, fork_origin
from traceviz.agents.copilot.tokens import (
    CostCounter,
    TokenCounter,
    counts_by_model,
    loses_count,
    usage_of,
)
from traceviz.agents.copilot.wire import (
    READER,
    Counts,
    Data,
    Record,
    count,
    fields,
    images_in,
    string,
)
from traceviz.agents.json_lines import BadLine, has_bad_count, parse_time, whole_number
from traceviz.model.requests import Usage
from traceviz.model.updates import At, Context, Notice, ProcessExited, Spent

# The records that make up the conversation. Any other can be bookkeeping, depending on its place.
_CONTENT = {"user.message", "assistant.message", "tool.execution_start", "tool.execution_complete"}
# These wrap every request. They are a third of the lines and have nothing to show.
_REQUEST_MARKS = {"assistant.turn_start", "assistant.turn_end"}


class CopilotDecoder(CallDecoder):
    _reader = READER

    def __init__(self, *, rereading: bool = False) -> None:
        super().__init__(rereading=rereading)
        self._model: str | None = None
        self._tokens, self._cost = TokenCounter(), CostCounter()
        self._has_usage_records = False
        # A fork begins with copies of its parent's records, which are older than its start.
        # This is the time of that start, until a record of the session's own has been read.
        self._copies_until: datetime | None = None
        # Of the main agent's latest request: whether it has had a reply, whether that was the
        # agent's last word, and whether the turn is over when the request is.
        self._replied = self._answered = self._ends_turn = False
        self._thought_hash = 0

    def _read(self, record: Record, raw: bytes, start: int, stop: int) -> None:
        kind, out = record.type, self._out
        if kind in _REQUEST_MARKS:
            self._read_request_mark(record, start, stop)
            return
        if kind == "session.start" and self.shared.session is None:
            self._begin(record.data, (start, stop, record.timestamp, None))
        at: At = start, stop, record.timestamp, self.shared.session
        if not self._rereading and self._is_copy(record):
            # With its own time, it would put the session's start before the fork.
            self._bookkeeping((start, stop, None, at[3]), f"inherited {kind}", raw, None)
            return
        parent = None
        if record.agent_id or record.data.parent_tool_call_id:
            parent = self._parent_of(record, at)
        before = len(out)
        if handler := _HANDLERS.get(kind):
            handler(self, record, at, parent)
        if kind in NOTICES and (notice := NOTICES[kind](at, record.data)):
            notice.parent = parent
            out.append(notice)
        if len(out) == before or (self._rereading and kind not in _CONTENT):
            self._bookkeeping(at, kind or "record", raw, parent)

    def _begin(self, data: Data, at: At) -> None:
        session = self.shared.session = string(data.session_id) or None
        self.shared.ids.add(session or "")
        at = *at[:3], session
        self._begin_session(at, string(fields(data.context).get("cwd")) or None)
        agent = f"Copilot CLI {string(data.copilot_version)}".rstrip()
        self._tell(at, issue_id=session, identifier=session and session[:8], agent=agent)
        with suppress(BadLine):
            self._copies_until = parse_time(data.start_time)

    def _is_copy(self, record: Record) -> bool:
        """Return whether the record was inherited by a fork, or has been read before."""
        if self._copies_until and record.type != "session.start":
            if record.timestamp and record.timestamp < self._copies_until:
                self._inherit(record)
                return True
            self._copies_until = None
        if record.id is None:
            return False
        key, seen = hash(record.id), self.shared.seen
        is_known = key in seen
        seen.add(key)
        return is_known

    def _inherit(self, record: Record) -> None:
        """Note the totals that a fork's own will go on from."""
        self._cost.inherit(record.data.total_nano_aiu)
        if record.type == "session.shutdown":
            self._tokens.of_shutdown(counts_by_model(record.data.model_metrics))

    def _parent_of(self, record: Record, at: At) -> str | None:
        """Return the key of the row that a subagent's record nests under."""
        agent = record.agent_id
        if agent in self._subagents:
            return self._subagents[agent]
        if call_id := string(record.data.parent_tool_call_id):
            return call_id
        if agent and record.type in _CONTENT:  # Copilot started it by itself.
            self._subagents[agent] = agent
            self._out.append(Notice(*at, "subagent", "Subagent", agent))
        return agent

    # The session and its processes.

    def _read_settings(self, record: Record, at: At, parent: str | None) -> None:
        data = record.data
        if parent is None:
            branch = data.branch or fields(data.context).get("branch")
            self._tell(at, branch=string(branch), title=string(data.title))
            self._use_model(at, data.new_model or data.chosen_model or data.selected_model)

    def _use_model(self, at: At, model: object) -> None:
        if model != self._model and type(model) is str and model not in ("", "auto"):
            self._model = model
            self._tell(at, model=model)

    def _read_info(self, record: Record, at: At, parent: str | None) -> None:
        if (origin := fork_origin(record.data)) != self.shared.session:
            self._tell(at, forked_from=origin)

    def _read_resume(self, record: Record, at: At, parent: str | None) -> None:
        if parent is None:
            if self._turn_open:  # The last process was killed, and wrote no shutdown.
                self._end_process(at)
            self._tokens.begin_process()
            self._read_settings(record, at, parent)

    def _read_shutdown(self, record: Record, at: At, parent: str | None) -> None:
        if parent is not None:
            return
        if not self._has_usage_records:
            counts = counts_by_model(record.data.model_metrics)
            if any(map(loses_count, counts.values())):
                self._report_bad_count(at)
            for model, usage in self._tokens.of_shutdown(counts).items():
                request_id = record.id and f"{record.id}/{model}"
                self._out.append(Spent(*at, usage, request_id, None, model, summed=True))
        self._read_cost(record, at, parent)
        if error := string(record.data.error_reason):
            self._fail(at, error, None)
        self._end_process(at)

    def _end_process(self, at: At) -> None:
        if self._has_turn:
            self._out.append(ProcessExited(*at))
        self._turn_open = False
        self._open.clear()
        self._requested.clear()

    # Messages and turns.

    def _read_user_message(self, record: Record, at: At, parent: str | None) -> None:
        data = record.data
        text, images = string(data.content), images_in(data.attachments)
        is_skill = string(data.source).startswith("skill") or text.startswith("<skill-context")
        is_generated = data.is_autopilot_continuation or data.source not in (None, "", "user")
        # Older versions do not say how a message was delivered.
        is_busy = self._turn_open and not self._answered
        joins = self._turn_open if data.delivery == "steering" else is_busy and not data.delivery
        if is_skill or (is_generated and parent is None and (joins or not text or self._rereading)):
            headline = "A skill was loaded" if is_skill else "Copilot prompted the agent"
            self._out.append(Notice(*at, "notice", headline, detail=text, parent=parent))
            if not self._rereading:
                return
        if parent is None and not joins:
            self._begin_turn(at)
        said = self._say(at, "user", text, parent, images)
        if parent is None:
            said.origin = "generated" if is_generated else "queued" if joins else None

    def _begin_turn(self, at: At) -> None:
        if self._rereading:
            return
        # A tool can end a turn, as leaving plan mode does, so that the agent never answers.
        is_waiting = any(call.parent is None for call in self._open.values())
        if self._replied and not (self._answered or is_waiting):
            self._end_turn(at, "completed")
        self._open = {key: call for key, call in self._open.items() if call.parent is not None}
        self._replied = self._answered = self._ends_turn = False
        self._start_turn(at)

    def _read_agent_message(self, record: Record, at: At, parent: str | None) -> None:
        data = record.data
        text, is_last = string(data.content), not data.tool_requests
        has_text = bool(text) and not text.isspace()
        if parent is None:
            self._work(at)
            self._use_model(at, data.model)
            self._replied, self._answered = True, is_last and has_text
            self._ends_turn = is_last and not has_text
        if data.reasoning_text:
            self._think(at, string(data.reasoning_text), parent)
        if has_text:
            self._say(at, "agent", text, parent).more_follows = not is_last
        if not is_last:
            self._note_requests(data, at, parent)
        if self._has_usage_records:
            return
        if output := count(data.output_tokens):
            model = string(data.model) or self._model
            if new := self._tokens.of_message(output, model, string(data.api_call_id), parent):
                self._out.append(Spent(*at, Usage(0, new), record.id, parent, model))
        elif has_bad_count(data.output_tokens):
            self._report_bad_count(at)

    def _read_reasoning(self, record: Record, at: At, parent: str | None) -> None:
        self._think(at, string(record.data.content), parent)

    def _think(self, at: At, text: str, parent: str | None) -> None:
        """Put out a thought, unless it is the one that its request has already given."""
        if text.strip() and (self._rereading or hash(text) != self._thought_hash):
            self._thought_hash = hash(text)
            self._say(at, "thought", text, parent)

    def _read_request_mark(self, record: Record, start: int, stop: int) -> None:
        if record.agent_id or record.data.parent_tool_call_id:
            return
        if record.type == "assistant.turn_start":
            self._replied = self._answered = self._ends_turn = False
            self._thought_hash = 0
        elif self._ends_turn or (self._answered and not self._has_background_work):
            self._end_turn((start, stop, record.timestamp, self.shared.session), "completed")

    def _read_task_complete(self, record: Record, at: At, parent: str | None) -> None:
        self._ends_turn |= parent is None and record.data.success is not False

    def _read_abort(self, record: Record, at: At, parent: str | None) -> None:
        if parent is None:
            reason = string(record.data.reason).replace("_", " ") or "interrupted"
            self._end_turn(at, "cancelled", "interrupted", f"Aborted: {reason}")

    def _read_error(self, record: Record, at: At, parent: str | None) -> None:
        self._fail(at, string(record.data.message) or "Error", parent)

    def _fail(self, at: At, error: str, parent: str | None) -> None:
        """Fail the turn, or give a notice if the error came while none was being worked on."""
        ends_turn = parent is None and self._turn_open and not self._answered
        if ends_turn or self._rereading:
            self._end_turn(at, "failed", None, error)
        if not ends_turn or self._rereading:
            self._out.append(Notice(*at, "notice", error, status="failed", parent=parent))

    def _read_notification(self, record: Record, at: At, parent: str | None) -> None:
        about = fields(record.data.kind)
        if about.get("type") in ("shell_completed", "shell_detached_completed"):
            code = whole_number(about.get("exitCode"))
            self._out += self._shells.end(at, string(about.get("shellId")), code, None)

    # Tokens and cost.

    def _usage_of(self, given: Counts, at: At) -> Usage:
        if loses_count(given):
            self._report_bad_count(at)
        return usage_of(given)

    def _read_usage(self, record: Record, at: At, parent: str | None) -> None:
        if (given := record.data.usage) and (total := (usage := self._usage_of(given, at)).total):
            self._has_usage_records = True
            model = string(given.model) or self._model
            self._out.append(Spent(*at, usage, record.id, parent, model))
            if parent is None:
                self._out.append(Context(*at, total, count(given.max_prompt_tokens)))

    def _read_compaction_usage(self, record: Record, at: At, parent: str | None) -> None:
        """Count a compaction's request, which is in neither the usage records nor the totals."""
        given = record.data.compaction_tokens_used
        if given and (usage := self._usage_of(given, at)).total:
            model = string(given.model) or self._model
            self._out.append(Spent(*at, usage, record.id, parent, model))

    def _read_cost(self, record: Record, at: At, parent: str | None) -> None:
        if parent is None and (usd := self._cost.usd_at(record.data.total_nano_aiu)) is not None:
            self._out.append(Context(*at, None, None, usd, "USD"))


_HANDLERS: dict[str, Callable[[CopilotDecoder, Record, At, str | None], None]] = {
    "session.start": CopilotDecoder._read_settings,
    "session.model_change": CopilotDecoder._read_settings,
    "session.auto_mode_resolved": CopilotDecoder._read_settings,
    "session.context_changed": CopilotDecoder._read_settings,
    "session.title_changed": CopilotDecoder._read_settings,
    "session.info": CopilotDecoder._read_info,
    "session.resume": CopilotDecoder._read_resume,
    "session.shutdown": CopilotDecoder._read_shutdown,
    "session.error": CopilotDecoder._read_error,
    "session.task_complete": CopilotDecoder._read_task_complete,
    "session.usage_record": CopilotDecoder._read_usage,
    "session.usage_checkpoint": CopilotDecoder._read_cost,
    "session.compaction_complete": CopilotDecoder._read_compaction_usage,
    "system.notification": CopilotDecoder._read_notification,
    "abort": CopilotDecoder._read_abort,
    "user.message": CopilotDecoder._read_user_message,
    "assistant.message": CopilotDecoder._read_agent_message,
    "assistant.reasoning": CopilotDecoder._read_reasoning,
    "tool.execution_start": CopilotDecoder._read_start,
    "tool.execution_complete": CopilotDecoder._read_result,
    "tool.user_requested": CopilotDecoder._read_user_command,
    "permission.requested": CopilotDecoder._read_permission_request,
    "permission.completed": CopilotDecoder._read_permission_answer,
    "subagent.started": CopilotDecoder._read_subagent_start,
    "subagent.completed": CopilotDecoder._read_subagent_end,
    "subagent.failed": CopilotDecoder._read_subagent_end,
}
