"""The records of a Claude Code transcript, as updates.

File order is kept, and calls are paired by id: `parentUuid` branches, and times can go back. A
turn runs from one real prompt to the next, and may have no mark at its end.
"""

from typing import Any

from traceviz.agents.claude.blocks import (
    blocks_of,
    call_result,
    call_start,
    task_of,
    text_of,
    texts_and_images,
)
from traceviz.agents.claude.system import system_notice
from traceviz.agents.claude.user_text import interpret
from traceviz.agents.claude.wire import (
    CONVERSATION,
    READER,
    Block,
    CostState,
    Origin,
    Record,
    Tokens,
    ToolResult,
    relax,
    string_in,
)
from traceviz.agents.json_lines import BadLine, convert, load_object
from traceviz.agents.transcript import TranscriptDecoder
from traceviz.model.requests import Usage
from traceviz.model.updates import At, Call, Context, Notice, Spent, Status

_TITLES = {"ai-title": ("aiTitle", "session_title"), "custom-title": ("customTitle", "title")}
# Stands in for the model on what Claude Code wrote itself.
_SYNTHETIC = "<synthetic>"


class ClaudeDecoder(TranscriptDecoder[Record]):
    _reader = READER

    def __init__(self, *, rereading: bool = False) -> None:
        super().__init__(rereading=rereading)
        self._session_id: str | None = None
        # Whether the file is a subagent's own, once its first message has said, and if for sure.
        self._is_subagent_file: bool | None = None
        self._is_placed = False
        # For subagents within this file, the call that each record's chain began with.
        self._chains: dict[str | None, str] = {}
        self._request_id: str | None = None
        self._tokens: Tokens | None = None
        self._model: str | None = None
        self._has_answered = False

    def _read(self, record: Record, raw: bytes, start: int, stop: int) -> None:
        if record.session_id != self._session_id and record.session_id:
            self._meet_session(record.session_id, (start, stop, record.timestamp, None))
        at: At = start, stop, record.timestamp, self.shared.session
        parent = self._parent
        if record.type not in CONVERSATION:
            self._read_other(record, raw, at)
            return
        if not self._is_placed:
            self._place_file(record, raw, at)
        if record.is_sidechain and not self._is_subagent_file:
            parent = self._chains.get(record.parent_uuid) or self._begin_chain(record, at)
            self._chains[record.uuid or ""] = parent
        out = self._out
        if record.type == "assistant":
            self._read_assistant(record, at, parent)
        else:
            self._read_user(record, at, parent)
        if not out or out[-1].start != start:
            self._bookkeeping(at, record.type, raw, parent)

    def _meet_session(self, session_id: str, at: At) -> None:
        """Note a session id. A file can go by several, and the latest is its own."""
        self._session_id = session_id
        self.shared.session = self.shared.session or session_id
        self.shared.ids.add(session_id)
        self._tell(at, issue_id=session_id, identifier=session_id[:8])

    def _place_file(self, record: Record, raw: bytes, at: At) -> None:
        """Decide if this is a subagent's file. A session's own can begin just as one does."""
        if self._is_subagent_file is None:
            self._introduce(load_object(raw), at)
            self._is_subagent_file = bool(record.agent_id)
        known = self.shared.is_subagent if self._parent is None else True
        self._is_subagent_file &= bool(record.is_sidechain) and known is not False
        self._is_placed = known is not None or not self._is_subagent_file

    def _introduce(self, plain: dict[str, Any], at: At) -> None:
        self._begin_session(at, string_in(plain, "cwd"))
        self._tell(at, agent=f"Claude Code {string_in(plain, 'version') or ''}".rstrip())

    def _begin_chain(self, record: Record, at: At) -> str:
        """Find the call of a subagent whose records are mixed in with the session's own."""
        task, root = text_of(record), record.agent_id or record.uuid or str(at[0])
        if call_id := self.shared.spawns.call_of(root, task=task):
            return call_id
        self._out.append(Notice(*at, "subagent", task or "Subagent", root))
        return root

    def _is_copy(self, record: Record, part: int = 0) -> bool:
        """Return whether this text has been read before. Calls and usage have ids of their own."""
        if self._rereading or not record.uuid:
            return False
        seen, count = self.shared.seen, len(self.shared.seen)
        time = record.timestamp  # Hashing a time with a zone is slow.
        seen.add(hash((record.uuid, part, time and (time.minute, time.second, time.microsecond))))
        return len(seen) == count

    def _is_inherited(self, key: int) -> bool:
        """Return whether a subagent repeats a message of the session's, under a new id."""
        return key in self.shared.history and not self._rereading

    def _read_assistant(self, record: Record, at: At, parent: str | None) -> None:
        if (message := record.message) is None:
            raise BadLine("an assistant record with no message")
        if parent is None and message.model not in (self._model, _SYNTHETIC):
            self._model = message.model
            self._tell(at, model=message.model)
        content = message.content
        if record.is_api_error_message:
            content = None
            self._read_api_error(record, at, parent)
        number = 0
        for block in content if type(content) is list else blocks_of(content):
            if block.id is not None or block.type == "tool_use":
                self._start_call(call_start(at, block, parent), at)
            elif block.tool_use_id is not None:  # The result of a tool that the API ran.
                self._out.append(call_result(at, block, record, parent))
            elif (text := block.text or block.thinking) and not self._is_copy(record, number):
                if text == "No response requested." and message.model == _SYNTHETIC:
                    continue
                if parent is None:
                    self._work(at)
                    self._has_answered = bool(block.text)
                    self.shared.history.add(hash(message.id))
                elif message.id and self._is_inherited(hash(message.id)):
                    continue
                self._say(at, "agent" if block.text else "thought", text, parent, (), str(number))
                number += 1
        # Every line of a response repeats its usage, and the early ones hold too little output.
        if (tokens := message.usage) and (tokens != self._tokens or message.id != self._request_id):
            self._count(message.id, tokens, at, parent)
        if parent is not None or not content or (number == 0 and message.stop_reason != "refusal"):
            return
        if message.stop_reason == "refusal":
            self._end_turn(at, "failed", "refusal", "The model refused")
        elif message.stop_reason == "end_turn" and blocks_of(content)[-1].text:
            self._end_turn(at, "completed", "end_turn")

    def _read_api_error(self, record: Record, at: At, parent: str | None) -> None:
        if self._is_copy(record):
            return
        if parent is None:
            self._work(at)
            self._end_turn(at, "failed", None, text_of(record))
        else:
            self._out.append(Notice(*at, "notice", text_of(record), status="failed", parent=parent))

    def _count(self, request_id: str | None, tokens: Tokens, at: At, parent: str | None) -> None:
        read, written = tokens.cache_read_input_tokens, tokens.cache_creation_input_tokens
        prompt = (tokens.input_tokens or 0) + (read or 0) + (written or 0)
        usage = Usage(prompt, tokens.output_tokens or 0, read, written)
        start, stop, time, session = at
        self._out.append(Spent(start, stop, time, session, usage, request_id, parent))
        if parent is None and request_id != self._request_id:
            self._out.append(Context(*at, prompt, None))
        self._request_id, self._tokens = request_id, tokens if request_id else None

    def _start_call(self, call: Call, at: At) -> None:
        parents = self.shared.call_parents
        if call.call_id in parents and not self._rereading:
            return
        parents[call.call_id] = call.parent
        if call.parent is None:
            self._work(at)
            self._has_answered = False
        if call.spawns:
            self.shared.spawns.opened(call.call_id, task_of(call))
        self._out.append(call)

    def _end_call(self, call: Call, record: Record) -> None:
        shared = self.shared
        if (
            shared.call_parents.get(call.call_id, call.parent) != call.parent
            and not self._rereading
        ):
            return  # A fork's copy of its parent's history.
        detail = record.tool_use_result
        if type(detail) is ToolResult and detail.agent_id:
            shared.spawns.link(detail.agent_id, call.call_id)
            call.spawns = True
        elif call.call_id in shared.spawns.open_calls:
            shared.spawns.returned(call.call_id)
        self._out.append(call)

    def _read_user(self, record: Record, at: At, parent: str | None) -> None:
        if record.message is None:
            raise BadLine("a user record with no message")
        content, results = record.message.content, 0
        if type(content) is list:
            for block in content:
                if block.type == "tool_result":
                    self._end_call(call_result(at, block, record, parent), record)
                    results += 1
            if results == len(content):
                return
        if record.is_meta or self._is_copy(record):
            return
        key = hash((content if type(content) is str else text_of(record), record.timestamp))
        if parent is None:
            self.shared.history.add(key)
        elif self._is_inherited(key):
            return
        if record.is_compact_summary:
            summary = text_of(record)
            self._out.append(
                Notice(*at, "compaction", None, "compaction", detail=summary, parent=parent)
            )
        else:
            origin = record.origin.kind if isinstance(record.origin, Origin) else record.origin
            self._read_typed(
                content, origin, at, parent, starts_turn=parent is None and not results
            )

    def _read_typed(
        self,
        content: str | list[Block] | None,
        origin: str | None,
        at: At,
        parent: str | None,
        *,
        starts_turn: bool,
    ) -> None:
        texts, images = texts_and_images(content)
        if len(texts) > 1 and interpret(texts[:1], origin).meaning == "interrupt":
            self._read_typed(texts.pop(0), origin, at, parent, starts_turn=False)
        meaning, text, detail, failed = interpret(texts, origin)
        if meaning == "prompt" or (meaning == "injected" and images):
            if starts_turn:
                self._start_turn(at)
                self._has_answered = False
            self._say(at, "user", text, parent, images)
        elif meaning == "interrupt" and parent is None:
            self._end_turn(at, "cancelled", None, text)
        elif meaning in ("command", "output"):
            notice = Notice(*at, "command", text or None, "command", None, detail, parent=parent)
            notice.begins = meaning == "command"
            self._out.append(notice)
            # If an agent that was done answers a command, that is a new turn.
            self._has_turn = self._turn_open and not self._has_answered
        elif meaning != "injected":
            status: Status | None = "failed" if failed else None
            self._out.append(Notice(*at, "notice", text, None, status, detail, parent=parent))

    def _read_other(self, record: Record, raw: bytes, at: At) -> None:
        parent = self._parent
        if record.is_sidechain and record.parent_uuid in self._chains:
            parent = self._chains[record.uuid or ""] = self._chains[record.parent_uuid]
        count = len(self._out)
        attachment = record.attachment
        if attachment and attachment.type == "queued_command":
            origin = None if attachment.command_mode == "prompt" else attachment.command_mode
            self._read_typed(attachment.prompt, origin, at, parent, starts_turn=False)
        elif record.type == "system":
            self._read_system(load_object(raw), at, parent)
        elif record.type == "progress":
            self._read_progress(load_object(raw), at)
        if len(self._out) == count:
            self._bookkeeping(at, (attachment and attachment.type) or record.type, raw, parent)
        if record.type in _TITLES:
            key, fact = _TITLES[record.type]
            self._tell(at, **{fact: string_in(load_object(raw), key)})
        elif record.type == "cost-state" and parent is None:
            cost = convert(load_object(raw), CostState).total
            self._out.append(Context(*at, None, None, cost or None, "USD"))

    def _read_system(self, plain: dict[str, Any], at: At, parent: str | None) -> None:
        if notice := system_notice(at, plain):
            notice.parent = parent
            self._out.append(notice)
        elif plain.get("subtype") == "local_command":
            self._read_typed(string_in(plain, "content"), None, at, parent, starts_turn=False)
        elif plain.get("subtype") == "turn_duration" and parent is None:
            self._end_turn(at, "completed")

    def _read_progress(self, plain: dict[str, Any], at: At) -> None:
        """Read the copy of a subagent's message, which serves only if it has no file."""
        data, call_id = plain.get("data"), string_in(plain, "parentToolUseID")
        if not (call_id and isinstance(data, dict) and isinstance(data.get("message"), dict)):
            return
        if agent_id := string_in(data, "agentId"):
            self.shared.spawns.link(agent_id, call_id)
        serves = agent_id not in self.shared.with_files or call_id in self.shared.begun_from_copies
        if serves and data["message"].get("type") in CONVERSATION:
            record = convert(relax(data["message"]), Record)
            read = self._read_user if record.type == "user" else self._read_assistant
            read(record, at, call_id)
