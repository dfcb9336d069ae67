"""Records one session: its updates, of either protocol version, become version 1 lines."""

from traceviz.capture.acp.calls import CallTracker
from traceviz.capture.acp.json_values import Json, as_object, as_objects, as_text
from traceviz.capture.acp.messages import CHUNK_KINDS, WHOLE_KINDS, MessageTracker
from traceviz.capture.acp.routing import SessionWriter
from traceviz.capture.acp.terminals import TerminalTracker
from traceviz.capture.acp.turns import TurnTracker
from traceviz.text import plural

_USER_KINDS = ("user_message", "user_message_chunk")
_CALL_KINDS = ("tool_call", "tool_call_update")
_WORK_KINDS = {*WHOLE_KINDS, *CHUNK_KINDS, *_CALL_KINDS} - {*_USER_KINDS}
_BOOKKEEPING_KINDS = ("state_update", "cursor_update", "prompt_suggestions_update")


class Session:
    """One conversation. A child writes to its parent's trace, and has no turns."""

    def __init__(
        self, writer: SessionWriter, version: int, parent: "Session | None" = None
    ) -> None:
        self.writer = writer
        self.root: Session = parent.root if parent else self
        self.terminals = TerminalTracker(writer)
        self.calls = CallTracker(writer, self.terminals, version)
        self.turns = TurnTracker(writer, version, self._before_boundary)
        self.is_replaying = False
        self.is_closed = False
        self._messages = MessageTracker(writer)
        self._is_v2 = version >= 2
        self._is_started = False
        self._cwd: str | None = None
        self._model = ""
        self._replayed = 0

    def open(self, method: str, cwd: str, result: Json) -> None:
        """Record its opening. An old one starts late, so a mere look leaves its ending alone."""
        self._cwd, self.is_closed = cwd or None, False
        self.writer.note(project=cwd)
        self.learn_model(result)
        if method in ("session/new", "session/fork"):
            self._start()
        else:
            left_out = f"{plural(self._replayed, 'update')} of replayed history not recorded"
            self.writer.runtime(method, left_out if self._replayed else "The session was resumed")
            self._replayed = 0

    def apply(self, update: Json) -> None:
        """Write an update, unless it is replayed history or the echo of a prompt."""
        kind = update["sessionUpdate"]
        if self.root.is_replaying and kind != "session_info_update":
            self.root._replayed += 1
        elif not (kind in _USER_KINDS and self.turns.is_echo(update)):
            if kind in _WORK_KINDS:
                self.turns.has_worked = True
            self._write(kind, update)

    def learn_model(self, fields: Json) -> None:
        """Note the model that `fields` name, unless it is a subagent's."""
        model = _model_in(fields)
        if model not in ("", "default", self._model) and self.root is self:
            self._model = model
            self.writer.note(model=model)

    def flush(self) -> None:
        self.calls.flush()
        self.terminals.flush()

    def end(self, how: str, *, failed: bool) -> None:
        self.turns.abandon_waiting()
        failed = failed and not self.is_closed
        if failed:
            self.writer.notice(how, status="failed")
        if failed or self.turns.has_had_turn:
            self.writer.line("process_exit", how)
        else:  # Readers take an exit before the first turn for a failure to start.
            self.writer.runtime("process_exit", how)

    def _write(self, kind: str, update: Json) -> None:
        if kind in _CALL_KINDS:
            self.calls.update(update)
        elif kind == "tool_call_content_chunk":
            self.calls.append(update)
        elif kind in ("terminal_update", "terminal_output_chunk"):
            self.terminals.named_in(update).apply(update)
        elif kind in WHOLE_KINDS:
            self._messages.replace(update)
        elif kind in CHUNK_KINDS and self._is_v2:
            self._messages.append(update)
        elif kind in _BOOKKEEPING_KINDS:
            self.writer.runtime(kind, update)
            if kind == "state_update" and self._is_v2 and self.root is self:
                self.turns.change_state(update)
        elif kind == "plan_update":
            self._write_plan(update)
        else:
            self.learn_model(update)
            self.writer.update(update, usage=self.turns.total.after_update(update))

    def _write_plan(self, update: Json) -> None:
        """Write a plan with entries or text, since readers take one with neither as cleared."""
        plan = as_object(update.get("plan"))
        if "entries" in plan:
            meta = {"_meta": update["_meta"]} if "_meta" in update else {}
            self.writer.update({"sessionUpdate": "plan", "entries": plan["entries"], **meta})
        elif plan.get("type") == "markdown":
            self.writer.update(update)
        elif plan.get("type") == "file":
            text = {"type": "markdown", "content": f"The plan is in {plan.get('uri')}"}
            self.writer.update(update | {"plan": plan | text})
        else:
            self.writer.runtime("plan_update", update)

    def _before_boundary(self) -> None:
        self._start()
        self.flush()

    def _start(self) -> None:
        if not self._is_started:
            self._is_started = True
            started = f"Session {self.writer.session_id} started"
            self.writer.line("session_started", started, workspacePath=self._cwd)


def _model_in(fields: Json) -> str:
    meta = as_object(fields.get("_meta"))
    if as_object(meta.get("claudeCode")).get("parentToolUseId"):
        return ""
    for option in as_objects(fields.get("configOptions")):
        if option.get("category") == "model":
            return as_text(option.get("currentValue"))
    chosen = as_object(fields.get("models")).get("currentModelId") or fields.get("modelId")
    return as_text(chosen or meta.get("_claude/model"))
