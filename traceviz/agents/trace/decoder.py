"""The lines of a `trace.jsonl`, as updates.

Four lines in five continue a streamed message, so a run of such lines becomes one update.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict, replace

from traceviz.agents.claude.tools import PERMISSION_REQUESTED, WAITING_TOOLS
from traceviz.agents.json_lines import BadLine, Skipped, convert, load_object
from traceviz.agents.trace.content import read_blocks, read_call
from traceviz.agents.trace.line_types import NOTICE_TYPES, RUNTIME_TYPES, TURN_TYPES
from traceviz.agents.trace.notices import LINE_NOTICES, UPDATE_NOTICES
from traceviz.agents.trace.pairing import CallFinder
from traceviz.agents.trace.sessions import Speaker, Speakers
from traceviz.agents.trace.tokens import TokenCounter, is_summed, request_usage
from traceviz.agents.trace.wire import (
    CALL_KINDS,
    Block,
    Cost,
    Extension,
    Line,
    Message,
    RequestReport,
    SessionUpdate,
    read_lines,
)
from traceviz.agents.transcript import SharedState
from traceviz.limits import FORMAT_VERSION
from traceviz.model.updates import (
    At,
    AttemptStarted,
    Call,
    Context,
    Info,
    Notice,
    ProcessExited,
    Role,
    Runtime,
    SessionStarted,
    Spent,
    Status,
    Text,
    TurnEnded,
    TurnStarted,
    Undo,
    Unknown,
    Unreadable,
    Update,
    Wait,
)

_ROLES: dict[str, Role] = {
    "agent_message_chunk": "agent",
    "agent_thought_chunk": "thought",
    "user_message_chunk": "user",
}
_BETWEEN_SESSIONS = ("session_message", "session_message_chunk")
_RUNTIME_KINDS = {
    *("session_info_update", "current_mode_update", "available_commands_update"),
    *(
        "config_option_update",
        "prompt_suggestions_update",
        "cursor_update",
        "runtime",
        *_BETWEEN_SESSIONS,
    ),
}
_FACTS = ("title", "url", "agent", "model", "project", "branch", "forked_from", "export")
# How the prompt begins with which Lorenz has an agent go on. No person typed it.
_CONTINUATION = "Continuation guidance:"
_BARE_EXTENSION = Extension()


class TraceDecoder:
    def __init__(self, *, rereading: bool = False) -> None:
        self.shared = SharedState()
        self._speakers = Speakers()
        self._finders: dict[str | None, CallFinder] = defaultdict(CallFinder)
        # Those whose turn is open, so that an interrupt would cancel it.
        self._working: set[Speaker] = set()
        self._out: list[Update] = []

    def decode(self, lines: list[bytes], position: int) -> list[Update]:
        out = self._out = []
        run: Text | None = None
        # What a line must share with the run's first, to continue it.
        kind = message_id = meta = session_id = extension = None
        stop = position
        for raw, line in read_lines(lines):
            start = stop
            stop += len(raw)
            if type(line) is Skipped:
                run = None
                if line.cause:
                    out.append(Unreadable(start, stop, None, None, line.cause))
                continue
            message = line.message
            update = message.update if type(message) is Message else None
            if (
                run is not None
                and update is not None
                and update.session_update == kind
                and type(block := update.content) is Block
                and update.message_id == message_id
                and line.session_id == session_id
                and (update.meta is meta or update.meta == meta)
                and (line.traceviz is extension or line.traceviz == extension)
                and line.type == "session_notification"
                and line.usage is None
                and (text := block.text) is not None
                and (time := line.timestamp) is not None
                and time >= run.until  # type: ignore[operator]  # A run always has a time.
            ):
                run.parts.append(text)
                run.stop = stop
                run.until = time
                continue
            count = len(out)
            try:
                run = self._read(line, update, raw, start, stop)
            except BadLine as error:
                run = None
                out[count:] = [Unreadable(start, stop, None, None, str(error))]
            if run is not None and update is not None and type(update.content) is Block:
                kind, message_id, meta = update.session_update, update.message_id, update.meta
                session_id, extension = line.session_id, line.traceviz
            else:
                run = None
        return out

    def _read(
        self, line: Line, update: SessionUpdate | None, raw: bytes, start: int, stop: int
    ) -> Text | None:
        """Put out the line's updates, and give back a text that the next line may continue."""
        session = line.session_id
        if session is None and type(line.message) is Message and line.message.session_id:
            session = str(line.message.session_id)
        if line.type == "session_notification":
            if update is None:
                raise BadLine("a session_notification with no update")
            speaker = self._speakers.answering(session)
        else:
            update = None
            speaker = self._speakers.named(session)
        time, session = line.timestamp, speaker.session
        at: At = start, stop, time, session

        parent = speaker.parent
        if parent is None and update is not None and update.meta and update.meta.claude:
            parent = update.meta.claude.parent_tool_use_id
        if (extension := line.traceviz) is not None and extension != _BARE_EXTENSION:
            parent = extension.parent_call_id or parent
            if extension.agent_id and parent is not None:
                speaker.spawns.link(extension.agent_id, parent)
            elif extension.agent_id:
                parent = self._call_of_agent(extension.agent_id, line, at, speaker)
            self._read_extension(extension, at, parent)
        if line.type == "session_started":
            speaker.tokens = TokenCounter()
        if line.usage is not None and line.type != "turn_started":
            meta = update.meta if update else None
            if (spent := speaker.tokens.count_line(line.usage, meta)) is not None:
                self._out.append(Spent(*at, spent, None, parent, summed=is_summed(spent, meta)))

        if update is None:
            if extension is not None and extension.interrupted and line.type != "turn_failed":
                self._interrupt(at, speaker, parent)
            self._read_line_type(line, raw, at, speaker, parent)
        elif update.session_update in CALL_KINDS:
            call = read_call(start, stop, time, session, update, self.shared.figures_only)
            call.parent = parent
            if extension is not None:
                _extend_call(call, extension, speaker)
            self._finders[session].note(call)
            self._out.append(call)
            if call.opens and parent is None:
                self._working.add(speaker)
            elif extension is not None and extension.interrupted:
                self._interrupt(at, speaker, parent)
            if call.opens and call.name in WAITING_TOOLS:
                self._out.append(Wait(*at, call.call_id, WAITING_TOOLS[call.name]))
        elif role := _ROLES.get(update.session_update):
            text = _text(at, role, update.message_id, update.content, parent)
            if extension is not None:
                text.origin, text.more_follows = extension.origin, bool(extension.more_follows)
            self._out.append(text)
            if time and line.session_id and not (extension and extension.usage):
                return text
        else:
            self._read_update_kind(update, raw, at, speaker, parent)
        return None

    def _read_extension(self, extension: Extension, at: At, parent: str | None) -> None:
        if extension.version > FORMAT_VERSION:
            raise BadLine(f"in format version {extension.version}; upgrade traceviz to read it")
        if facts := {name: fact for name in _FACTS if (fact := getattr(extension, name))}:
            self._out.append(Info(*at, **facts))
        if tokens := extension.usage:
            usage, summed = request_usage(tokens), bool(tokens.summed)
            spent = Spent(*at, usage, tokens.request_id, parent, tokens.model, summed)
            spent.lacks_cost = bool(tokens.lacks_cost)
            self._out.append(spent)
        if wait := extension.wait:
            self._out.append(Wait(*at, wait.call_id, wait.reason, wait.tool, wait.ran_ms))
        if extension.undo or extension.restored:
            self._out.append(Undo(*at, extension.undo or 0, extension.restored or ()))

    def _call_of_agent(self, agent_id: str, line: Line, at: At, speaker: Speaker) -> str | None:
        """Return the call that started a subagent. With none, the subagent gets a row."""
        spawns = speaker.spawns
        if call_id := spawns.call_of(agent_id):
            return call_id
        if line.type == "runtime":
            return None
        if len(waiting := spawns.open_calls) == 1:
            return spawns.link(agent_id, next(iter(waiting)))
        self._out.append(Notice(*at, "subagent", f"Subagent {agent_id}", agent_id))
        return spawns.link(agent_id, agent_id)

    def _read_line_type(
        self, line: Line, raw: bytes, at: At, speaker: Speaker, parent: str | None
    ) -> None:
        if line.type == "turn_started":
            self._start_turn(line, at, speaker, parent)
        elif line.type in TURN_TYPES:
            self._end_turn(line, at, speaker, parent)
        elif line.type in NOTICE_TYPES:
            self._read_notice(line, load_object(raw).get("message"), at, parent)
        elif line.type not in RUNTIME_TYPES:
            self._out.append(Unknown(*at, line.type, load_object(raw)))
        else:
            content = line.message if type(line.message) is str else load_object(raw).get("message")
            self._out.append(runtime := _runtime(at, line.type, content, parent))
            if runtime.label == "session/request_permission" and not _marks_wait(line):
                self._out += self._finders[speaker.session].asked_over_acp(at)
            elif runtime.label == "SessionStart" and _is_resumption(runtime.content):
                self._working.discard(speaker)  # A turn that is still open died with its process.
            elif line.type == "workspace_prepared":
                self._out.append(AttemptStarted(*at, line.workspace_path))
            elif line.type == "session_started":
                self._out.append(SessionStarted(*at, line.workspace_path))
            elif line.type == "process_exit":
                self._speakers.prompted.clear()
                self._working.discard(speaker)
                self._out.append(ProcessExited(*at))

    def _read_notice(self, line: Line, message: Any, at: At, parent: str | None) -> None:
        notice = LINE_NOTICES[line.type](message)
        self._place(notice, at, parent)
        if notice.sort != "permission" or _marks_wait(line):
            return
        finder, text = self._finders[at[3]], notice.text or ""
        if line.type == "approval_required":
            self._out += finder.answered_over_acp(at, message)
        elif text.startswith(PERMISSION_REQUESTED):
            self._out += finder.asked_by_hook(at, text.removeprefix(PERMISSION_REQUESTED), parent)

    def _interrupt(self, at: At, speaker: Speaker, parent: str | None) -> None:
        """Cancel the turn, if it is still open. Several lines can tell of one interrupt."""
        if parent is None and speaker in self._working:
            self._working.remove(speaker)
            self._out.append(TurnEnded(*at, "cancelled", None, "Interrupted by the user"))

    def _start_turn(self, line: Line, at: At, speaker: Speaker, parent: str | None) -> None:
        extension = line.traceviz or _BARE_EXTENSION
        if parent is None:
            self._speakers.prompted[speaker] = None
            self._working.add(speaker)
            open_ended, undone = bool(extension.open_ended), bool(extension.undone)
            self._out.append(TurnStarted(*at, open_ended, line.workspace_path, undone))
        speaker.api_failed = False
        speaker.tokens.count_turn_end(None)
        prompt = line.message.prompt if isinstance(line.message, Message) else line.message
        if prompt:
            text = _text(at, "user", None, prompt, parent)
            is_daemon_s = "".join(text.parts[:1]).startswith(_CONTINUATION)
            text.whole, text.origin = True, "generated" if is_daemon_s else extension.origin
            self._out.append(text)

    def _end_turn(self, line: Line, at: At, speaker: Speaker, parent: str | None) -> None:
        message = line.message if isinstance(line.message, Message) else Message(error=line.message)
        if spent := speaker.tokens.count_turn_end(message.response):
            self._out.append(Spent(*at, spent, None, parent, summed=True))
        self._speakers.prompted.pop(speaker, None)
        if parent is not None:
            return
        self._working.discard(speaker)
        reason = message.response.stop_reason if message.response else None
        error = message.error.get("message") if isinstance(message.error, dict) else message.error
        extension = line.traceviz or _BARE_EXTENSION
        outcome: Status = "completed"
        if line.type == "turn_cancelled" or reason == "cancelled":
            outcome = "cancelled"
        elif line.type == "turn_failed":
            outcome = "interrupted" if extension.interrupted else "failed"
        elif speaker.api_failed:
            outcome, error = "failed", "The agent reported a system error"
        self._out.append(TurnEnded(*at, outcome, reason, str(error or ""), extension.duration_ms))

    def _read_update_kind(
        self, update: SessionUpdate, raw: bytes, at: At, speaker: Speaker, parent: str | None
    ) -> None:
        kind = update.session_update
        if kind == "usage_update":
            cost = update.cost or Cost()
            # A subagent's context window and cost are not its session's.
            figures = (update.used, update.size, cost.amount, cost.currency)
            self._out.append(Context(*at, *figures) if parent is None else Info(*at))
            total = update.cumulative_usage if parent is None else None
            if total and (spent := speaker.tokens.count_cumulative(total)):
                self._out.append(Spent(*at, spent, summed=True))
            return
        record = load_object(raw)
        plain = record["message"]["update"]
        if kind == "token_usage":
            report = convert(plain, RequestReport)
            usage = speaker.tokens.count_request(report.usage)
            self._out.append(Spent(*at, usage, None, parent, report.model) if usage else Info(*at))
        elif kind in UPDATE_NOTICES:
            notice = UPDATE_NOTICES[kind](plain)
            self._place(notice, at, parent)
            if notice.sort == "subagent" and notice.key:
                self._speakers.adopt(notice.key, speaker)
        elif kind in _BETWEEN_SESSIONS and _is_task(plain, speaker):
            blocks = convert(plain["content"], list[Block] | Block)  # type: ignore[arg-type]
            self._out.append(_text(at, "user", str(plain.get("messageId")), blocks, parent))
        elif kind in _RUNTIME_KINDS:
            self._out.append(_runtime(at, kind, plain, parent))
            if kind == "session_info_update":
                self._read_session_info(update, at, speaker)
        else:
            self._out.append(Unknown(*at, kind, record))

    def _read_session_info(self, update: SessionUpdate, at: At, speaker: Speaker) -> None:
        if update.title and speaker.parent is None:
            self._out.append(Info(*at, session_title=update.title))
        # Codex ends a turn normally after a model API error; this status is the only sign.
        codex = update.meta.codex if update.meta else None
        if codex and codex.thread_status and codex.thread_status.type == "systemError":
            speaker.api_failed = True

    def _place(self, notice: Notice, at: At, parent: str | None) -> None:
        notice.start, notice.stop, notice.time, notice.session = at
        notice.parent = parent
        self._out.append(notice)


def _extend_call(call: Call, extension: Extension, speaker: Speaker) -> None:
    call.refused |= bool(extension.refused)
    call.background, call.late = bool(extension.background), bool(extension.late)
    call.step, call.redacted = bool(extension.step), bool(extension.redacted)
    if extension.diffs and len(extension.diffs) == len(call.diffs):
        pairs = zip(call.diffs, extension.diffs, strict=True)
        call.diffs = [
            replace(diff, **asdict(it) | {"approximate": diff.approximate or it.approximate})
            for diff, it in pairs
        ]
    call.spawns |= bool(extension.spawns)
    if isinstance(extension.spawns, str):
        speaker.spawns.link(extension.spawns, call.call_id)
    elif extension.spawns:
        speaker.spawns.opened(call.call_id)
    if call.status not in (None, "running"):
        speaker.spawns.returned(call.call_id)


def _marks_wait(line: Line) -> bool:
    return line.traceviz is not None and line.traceviz.wait is not None


def _is_resumption(session_start: Any) -> bool:
    return isinstance(session_start, dict) and session_start.get("source") == "resume"


def _runtime(at: At, label: str, content: Any, parent: str | None) -> Runtime:
    if label == "runtime" and isinstance(content, dict):
        label, content = str(content.get("label") or label), content.get("content")
    return Runtime(*at, label, content, parent)


def _is_task(message: dict[str, Any], speaker: Speaker) -> bool:
    """Return whether a message between sessions is the subagent's own copy of its task."""
    to_subagent = speaker.parent is not None and message.get("recipientSessionId") == speaker.parent
    return to_subagent and bool(message.get("content"))


def _text(
    at: At,
    role: Role,
    message_id: str | int | None,
    content: Block | Sequence[Block] | str | None,
    parent: str | None,
) -> Text:
    key = None if message_id is None else str(message_id)
    if type(content) is Block and content.text is not None:
        start, stop, time, session = at
        return Text(start, stop, time, session, role, key, [content.text], time, parent)
    if content is None or isinstance(content, str):
        return Text(*at, role, key, [content or ""], at[2], parent)
    text, images = read_blocks([content] if isinstance(content, Block) else content)
    return Text(*at, role, key, [text], at[2], parent, images)
