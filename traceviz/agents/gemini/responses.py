"""The model's responses: thoughts, text, tokens and calls.

A response is written again, whole, each time that it changes. Only what is new in it is put out.
"""

from datetime import datetime, timedelta

from traceviz.agents.gemini.prompts import Prompts
from traceviz.agents.gemini.results import ENDED, add_result, made_diffs, reply_in
from traceviz.agents.gemini.tools import FINISH, KINDS, SPAWNING_TOOLS, WAITING_TOOLS, task_of
from traceviz.agents.gemini.wire import FileDiff, Record, Thought, Tokens, ToolCall, text_of
from traceviz.agents.json_lines import check_nesting
from traceviz.agents.transcript import TranscriptDecoder
from traceviz.model.requests import Usage
from traceviz.model.updates import At, Call, Context, Spent, Update, Wait

# Calls that were made together are written within this time of each other.
_ONE_BATCH = timedelta(milliseconds=100)
# A response's thoughts and its text, as bits that say which have been put out.
_THOUGHTS, _TEXT = 1, 2


class ResponseDecoder(TranscriptDecoder[Record]):
    """The half of `GeminiDecoder` that reads what the model did."""

    def __init__(self, *, rereading: bool = False) -> None:
        super().__init__(rereading=rereading)
        self._prompts = Prompts()
        # By the hash of a message's id, which parts of it have been put out.
        self._messages: dict[int, int] = {}
        # By the hash of a call's id: the hash of its message's id, and of its last state.
        self._calls: dict[int, tuple[int, int]] = {}
        self._running: set[str] = set()
        self._counted_id: str | None = None
        self._counted: Tokens | None = None
        self._model: str | None = None
        self._responded_at: datetime | None = None
        # When the latest calls to end together began, and ended.
        self._batch: tuple[datetime | None, datetime | None] = None, None
        # How the turn was cancelled, until the model responds again.
        self._cancelled: str | None = None

    def decode(self, lines: list[bytes], position: int) -> list[Update]:
        updates = super().decode(lines, position)
        if self.shared.figures_only and self._parent is None:
            # Stats need only the last size of the context in a batch of lines.
            spent = (it for it in reversed(updates) if type(it) is Spent and it.usage.input)
            if last := next(spent, None):
                at = last.start, last.stop, last.time, last.session
                updates.append(Context(*at, last.usage.input, None))
        return updates

    def _read_response(self, record: Record, at: At) -> None:
        key = hash(record.id or at[0])
        done = 0 if self._rereading else self._messages.get(key, 0)
        if not done & _THOUGHTS and record.thoughts:
            done = self._messages[key] = done | _THOUGHTS
            self._respond(at)
            self._think(record.thoughts, at)
        if not done & _TEXT and record.content and (text := text_of(record.content)).strip():
            self._messages[key] = done | _TEXT
            self._respond(at)
            self._say(at, "agent", text, self._parent).more_follows = bool(record.tool_calls)
        if record.model != self._model and record.model:
            self._model = record.model
            self._tell(at, model=record.model)
        if (tokens := record.tokens) and (record.id != self._counted_id or tokens != self._counted):
            self._count(tokens, record, at)
        if record.tool_calls:
            for number, recorded in enumerate(record.tool_calls):
                call_id = recorded.id or f"{record.id}#{number}#{recorded.timestamp}"
                self._read_call(recorded, call_id, record, key, at)

    def _respond(self, at: At) -> None:
        self._responded_at, self._cancelled, self._prompts.is_answered = at[2], None, True
        if self._parent is None and not self._turn_open:
            self._work(at)

    def _think(self, thoughts: list[Thought], at: At) -> None:
        paragraphs = []
        for thought in thoughts:
            if thought.subject:
                paragraphs.append(f"**{thought.subject}**")
            if thought.description:
                paragraphs.append(thought.description)
        if paragraphs:
            began = at[0], at[1], thoughts[0].timestamp or at[2], at[3]
            self._say(began, "thought", "\n\n".join(paragraphs), self._parent)

    def _count(self, tokens: Tokens, record: Record, at: At) -> None:
        self._counted_id, self._counted = record.id, tokens
        if tokens.has_lost_count:
            self._report_bad_count(at)
        usage = Usage(tokens.input + tokens.tool, tokens.output + tokens.thoughts, tokens.cached)
        if usage.input or usage.output:
            start, stop, time, session = at
            self._out.append(
                Spent(start, stop, time, session, usage, record.id, self._parent, record.model)
            )
            if self._parent is None and not self.shared.figures_only:
                self._out.append(Context(start, stop, time, session, usage.input, None))

    def _read_call(
        self, recorded: ToolCall, call_id: str, record: Record, message: int, at: At
    ) -> None:
        # Hashing a time with a zone is slow.
        changed_at = (time := recorded.timestamp) and (time.minute, time.second, time.microsecond)
        key, state = hash(call_id), hash((recorded.status, changed_at))
        known = None if self._rereading else self._calls.get(key)
        if known and known[0] != message and record.tokens and call_id not in self._running:
            known = None  # Another response, from a model that gives its calls the same ids.
        if known and known[1] == state:
            return
        self._calls[key] = known[0] if known else message, state
        has_ended = recorded.status in ENDED
        if known is None:
            self._open_call(recorded, call_id, at, has_ended)
        if has_ended:
            self._end_call(recorded, call_id, (at[0], at[1], recorded.timestamp or at[2], at[3]))
        elif recorded.status == "awaiting_approval":
            self._out.append(Wait(*at, call_id, "permission"))
        if known is None and self._cancelled:  # Older versions write such a call only afterwards.
            self._turn_open = True
            self._end_turn(at, "cancelled", None, self._cancelled)

    def _open_call(self, recorded: ToolCall, call_id: str, at: At, has_ended: bool) -> None:
        check_nesting(recorded.args)
        start, stop, time, session = at
        name, ended = recorded.name, recorded.timestamp
        if not (has_ended and self._cancelled):
            self._respond(at)
        if has_ended and time and ended:
            # It began with its response, or with the end of earlier calls that share the record.
            began, last_end = self._batch
            if last_end and last_end > time and began:
                time = began if ended - last_end < _ONE_BATCH else last_end
            self._batch = time, ended
        kind = KINDS.get(name, "other")
        call = Call(
            start, stop, time, session, call_id, True, "running", None, kind, name, recorded.args
        )
        call.parent = self._parent
        self._out.append(call)
        self._running.add(call_id)
        if name in SPAWNING_TOOLS or recorded.agent_id:
            call.spawns = True
            self.shared.spawns.opened(call_id, task_of(recorded.args))
        elif name in WAITING_TOOLS:
            self._out.append(Wait(start, stop, time, session, call_id, WAITING_TOOLS[name]))

    def _end_call(self, recorded: ToolCall, call_id: str, at: At) -> None:
        start, stop, time, session = at
        call = Call(start, stop, time, session, call_id)
        call.parent = self._parent
        add_result(call, recorded)
        if type(shown := recorded.result_display) is FileDiff and not self.shared.figures_only:
            call.diffs = made_diffs(shown, recorded.args)
        self._out.append(call)
        if recorded.agent_id:
            call.spawns = True
            self.shared.spawns.link(recorded.agent_id, call_id)
        elif call_id in self.shared.spawns.open_calls:
            self.shared.spawns.returned(call_id)
        if call_id not in self._running:
            return
        self._running.remove(call_id)
        if recorded.name in WAITING_TOOLS and (reply := reply_in(recorded.name, call.output or "")):
            self._say(at, "user", reply[0], self._parent, (), call_id).origin = reply[1]
        elif call.refused and "User denied execution" in (call.output or ""):
            self._out.append(Wait(*at, call_id))
        elif recorded.name == FINISH and self._parent is None and call.status == "completed":
            self._end_turn(at, "completed")  # A subagent's file, opened alone.
