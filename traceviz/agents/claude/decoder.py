"""The records of a Claude Code transcript, or of its `stream-json` output, as updates.

File order is kept, and calls are paired by id: `parentUuid` branches, and times can go back. A
turn runs from one real prompt to the next, and may have no mark at its end.
"""

from typing import Any

from traceviz.agents.claude.background import ending
from traceviz.agents.claude.blocks import blocks_of, call_result, call_start, task_of, text_of
from traceviz.agents.claude.headless import Result
from traceviz.agents.claude.system import attachment_notice, system_notice
from traceviz.agents.claude.task_reports import exit_code_in
from traceviz.agents.claude.tools import POLLING_TOOLS, STOPPING_TOOLS, WAITING_TOOLS
from traceviz.agents.claude.usage import ResponseCounter
from traceviz.agents.claude.user_records import UserRecordDecoder
from traceviz.agents.claude.wire import (
    CONVERSATION,
    READER,
    CostState,
    Message,
    Record,
    copied_record,
    string_in,
)
from traceviz.agents.json_lines import BadLine, convert, load_object
from traceviz.model.requests import Usage
from traceviz.model.updates import (
    HEARTBEAT,
    OUTSIDE_EDIT,
    At,
    Call,
    Context,
    Notice,
    Runtime,
    Spent,
    Wait,
)

_TITLES = {"ai-title": ("aiTitle", "session_title"), "custom-title": ("customTitle", "title")}
_FOLLOWED_TOOLS = {*POLLING_TOOLS, *STOPPING_TOOLS, *WAITING_TOOLS}
_ABOUT_SESSION = {*_TITLES, "summary", "cost-state"}
# Stands in for the model on what Claude Code wrote itself.
_SYNTHETIC = "<synthetic>"


class ClaudeDecoder(UserRecordDecoder):
    _reader = READER

    def __init__(self, *, rereading: bool = False) -> None:
        super().__init__(rereading=rereading)
        self._session_id: str | None = None
        self._branch: str | None = None
        self._model: str | None = None
        self._counter = ResponseCounter()
        # Whether the file is a subagent's own, once its first message has said, and if for sure.
        self._is_subagent_file: bool | None = None
        self._is_placed = False
        # For subagents within this file, the call that each record's chain began with.
        self._chains: dict[str | None, str] = {}
        # A summary may be of another session. It is this one's if the record that it names is.
        self._uuids: set[int] = set()
        self._summaries: dict[str, str] = {}
        # The command that last told of its progress, and the output that it had by then.
        self._progress: tuple[str | None, object] = None, None
        # For `stream-json`: the tokens of the turn's responses, by their ids.
        self._turn_usage: dict[str | None, Usage] = {}

    def _read(self, record: Record, raw: bytes, start: int, stop: int) -> None:
        is_message = record.type in CONVERSATION
        session_id = record.session_id or record.stream_session_id
        if session_id != self._session_id and session_id:
            self._meet_session(session_id, (start, stop, record.timestamp, None), record)
        at: At = start, stop, record.timestamp, self.shared.session
        if not is_message:
            self._read_other(record, raw, at)
            return
        if not self._is_placed:
            self._place_file(record, raw, at)
        parent = self._parent or record.parent_tool_use_id
        if record.is_sidechain and not self._is_subagent_file:
            parent = self._chains.get(record.parent_uuid) or self._begin_chain(record, at)
            self._chains[record.uuid or ""] = parent
        self._read_message(record, at, parent)
        if not (out := self._out) or out[-1].start != start:
            self._bookkeeping(at, record.type, raw, parent)
        if parent is None:
            self._note_facts(record, at)

    def _read_message(self, record: Record, at: At, parent: str | None) -> None:
        if record.message is None:
            raise BadLine(f"a{'n' * (record.type != 'user')} {record.type} record with no message")
        if record.type == "assistant":
            self._read_assistant(record, record.message, at, parent)
        else:
            self._counter.was_answered = True
            self._read_user(record, record.message, at, parent)

    # Which session and file this is.

    def _meet_session(self, session_id: str, at: At, record: Record) -> None:
        """Note a session id. A file can go by several, and its latest message has its own."""
        earlier = self._session_id
        if earlier and record.type not in CONVERSATION:
            return
        self._session_id, self._is_headless = session_id, record.session_id is None
        self.shared.session = self.shared.session or session_id
        self.shared.ids.add(session_id)
        self._tell(at, issue_id=session_id, identifier=session_id[:8], forked_from=earlier)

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
        version = string_in(plain, "version") or string_in(plain, "claude_code_version") or ""
        self._tell(at, agent=f"Claude Code {version}".rstrip())

    def _begin_chain(self, record: Record, at: At) -> str:
        """Find the call of a subagent whose records are mixed in with the session's own."""
        task, root = text_of(record), record.agent_id or record.uuid or str(at[0])
        if call_id := self.shared.spawns.call_of(root, task=task):
            return call_id
        self._out.append(Notice(*at, "subagent", task or "Subagent", root))
        return root

    def _note_facts(self, record: Record, at: At) -> None:
        if record.git_branch != self._branch:
            self._branch = record.git_branch
            self._tell(at, branch=None if self._branch == "HEAD" else self._branch)
        if type(record.forked_from) is dict:
            self._tell(at, forked_from=string_in(record.forked_from, "sessionId"))
        self._uuids.add(hash(record.uuid))
        self._branches.has_chain = record.parent_uuid is not None
        if self._summaries and record.uuid in self._summaries:
            self._tell(at, session_title=self._summaries.pop(record.uuid))

    # Responses.

    def _read_assistant(self, record: Record, message: Message, at: At, parent: str | None) -> None:
        if parent is None and message.model != self._model and message.model != _SYNTHETIC:
            self._model = message.model
            self._tell(at, model=message.model)
        content = message.content
        if record.is_api_error_message or (self._is_headless and record.error):
            content = None
            self._read_api_error(record, at, parent)
        texts = 0
        for block in content if type(content) is list else blocks_of(content):
            if block.id is not None or block.type == "tool_use":
                self._start_call(call_start(at, block, parent), at)
            elif block.tool_use_id is not None:  # The result of a tool that the API ran.
                self._out.append(call_result(at, block, record, parent))
            elif (text := block.text or block.thinking) and not self._is_copy(record, texts):
                texts += self._read_text(text, bool(block.text), message, at, parent, texts)
        if counts := self._counter.count(record, message, at, parent, self.shared.prompt_sizes):
            self._out += counts
            if self._is_headless and parent is None and type(spent := counts[0]) is Spent:
                self._turn_usage[spent.request_id] = spent.usage
        if parent is not None or not content or self._is_headless:
            return
        if message.stop_reason == "refusal":
            self._end_turn(at, "failed", "refusal", "The model refused")
        elif message.stop_reason == "end_turn" and texts and blocks_of(content)[-1].text:
            self._end_turn(at, "completed", "end_turn")

    def _read_text(
        self, text: str, is_reply: bool, message: Message, at: At, parent: str | None, number: int
    ) -> bool:
        """Put out a reply or a thought, and return whether it was one to show."""
        if text == "No response requested." and message.model == _SYNTHETIC:
            return False
        key = hash((message.id, text))
        if parent is None:
            self._work(at)
            self._has_answered = is_reply
            self.shared.history.add(key)
        elif message.id and self._is_inherited(key):
            return False
        said = self._say(at, "agent" if is_reply else "thought", text, parent, (), str(number))
        said.more_follows = message.stop_reason == "tool_use"
        return True

    def _read_api_error(self, record: Record, at: At, parent: str | None) -> None:
        if self._is_copy(record):
            return
        if parent is None:
            self._work(at)
        if parent is None and not self._is_headless:
            self._end_turn(at, "failed", None, text_of(record))
        else:
            self._out.append(Notice(*at, "notice", text_of(record), status="failed", parent=parent))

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
        if call.name in _FOLLOWED_TOOLS:
            self._background.note_start(call)
            if call.name in WAITING_TOOLS:
                self._out.append(Wait(*at, call.call_id, WAITING_TOOLS[call.name]))

    # Everything else.

    def _read_other(self, record: Record, raw: bytes, at: At) -> None:
        parent, kind, attachment = self._parent, record.type, record.attachment
        if record.is_sidechain and record.parent_uuid in self._chains:
            parent = self._chains[record.uuid or ""] = self._chains[record.parent_uuid]
        elif record.parent_uuid is not None:
            self._branches.note_between(record.parent_uuid, record.uuid)
        count = len(self._out)
        if kind == "progress":
            kind = self._read_progress(record, raw, at)
        elif kind == "system":
            self._read_system(load_object(raw), at, parent)
        elif kind == "queue-operation":
            self._read_queue_operation(load_object(raw), at)
        elif attachment and attachment.type == "queued_command":
            self._read_queued_attachment(attachment, at, parent)
        elif attachment and (attachment.type or "").startswith("hook_"):
            self._out += attachment_notice(at, load_object(raw)["attachment"], parent)
        elif attachment and attachment.type == OUTSIDE_EDIT:
            content = load_object(raw) if self._rereading else {}
            self._out.append(
                Runtime(*at, OUTSIDE_EDIT, content | {"path": attachment.filename}, parent)
            )
        elif kind == "result" and self._is_headless:
            self._read_result(convert(load_object(raw), Result), at)
        # A queue's record is reread both for its own row and for the message that it holds.
        if len(self._out) == count or (self._rereading and kind == "queue-operation"):
            self._bookkeeping(at, (attachment and attachment.type) or kind, raw, parent)
        if parent is None and kind in _ABOUT_SESSION:
            self._read_about_session(kind, load_object(raw), at)

    def _read_about_session(self, kind: str, plain: dict[str, Any], at: At) -> None:
        if plain.get("sessionId", self._session_id) not in (None, *self.shared.ids):
            return
        if kind in _TITLES:
            key, fact = _TITLES[kind]
            self._tell(at, **{fact: string_in(plain, key)})
        elif kind == "cost-state":
            cost = convert(plain, CostState).total
            self._out.append(Context(*at, None, None, cost or None, "USD"))
        elif (leaf := string_in(plain, "leafUuid")) and (title := string_in(plain, "summary")):
            if hash(leaf) in self._uuids:
                self._tell(at, session_title=title)
            else:
                self._summaries[leaf] = title

    def _read_system(self, plain: dict[str, Any], at: At, parent: str | None) -> None:
        subtype = plain.get("subtype")
        if notice := system_notice(at, plain):
            notice.parent = parent
            self._out.append(notice)
            if notice.sort == "compaction":
                self._branches.forget_start()
        elif subtype == "local_command":
            self._read_local_command(string_in(plain, "content") or "", at, parent)
        elif parent is not None:
            return
        elif subtype == "turn_duration" or (subtype == "stop_hook_summary" and self._has_answered):
            self._end_turn(at, "completed")
        elif subtype == "init" and self._is_subagent_file is None:
            self._is_subagent_file, self._is_placed = False, True
            self._introduce(plain, at)
            self._tell(at, model=string_in(plain, "model"))
        elif subtype == "task_notification":
            summary, status = string_in(plain, "summary") or "", str(plain.get("status"))
            call_id = string_in(plain, "tool_use_id")
            self._out.append(Notice(*at, "notice", summary or "A background task ended"))
            if end := ending(at, call_id, status, exit_code_in(summary), None):
                end.display = summary
                self._out.append(end)

    def _read_result(self, result: Result, at: At) -> None:
        self._work(at)
        if rest := result.uncounted(sum(self._turn_usage.values(), Usage())):
            self._out.append(Spent(*at, rest, summed=True))
        if result.total_cost_usd:
            self._out.append(Context(*at, None, None, result.total_cost_usd, "USD"))
        self._out.append(result.ending(at))
        self._turn_open = self._has_turn = False
        self._turn_usage = {}

    def _read_progress(self, record: Record, raw: bytes, at: At) -> str:
        """Read a subagent's message or a command's progress. Return the label for a bare one."""
        data, call_id = record.data, record.progress_of
        if data and call_id and data.elapsed_time_seconds is not None:
            was, self._progress = self._progress, (call_id, (data.total_lines, data.output))
            if was[0] != call_id:  # Before it began to run, it may have waited for permission.
                ran_ms = round(1000 * data.elapsed_time_seconds)
                self._bookkeeping(at, "progress", raw, self._parent)
                self._out.append(Wait(*at, call_id, ran_ms=ran_ms))
            return HEARTBEAT if was == self._progress else "progress"
        if data is None or data.agent_id or data.type == "agent_progress":
            self._read_copy(record, raw, at)
        return "progress"

    def _read_copy(self, record: Record, raw: bytes, at: At) -> None:
        """Read the copy of a subagent's message, which serves only if it has no file."""
        call_id, agent_id, copy = copied_record(record, raw)
        if call_id and agent_id:
            self.shared.spawns.link(agent_id, call_id)
        serves = agent_id not in self.shared.with_files or call_id in self.shared.begun_from_copies
        if call_id and copy and serves:
            self._read_message(copy, at, call_id)
