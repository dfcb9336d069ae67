"""The records of a Gemini CLI session, as updates.

`$set.messages`, `$patch` and `$rewindTo` edit what the model remembers. They are not obeyed, since
what they remove has still happened. A turn runs from one prompt to the next, and has no mark at
its end unless it was cancelled or failed.
"""

from datetime import timedelta

from traceviz.agents.gemini.responses import ResponseDecoder
from traceviz.agents.gemini.user_text import UserText, interpret, workspace_in
from traceviz.agents.gemini.wire import READER, Message, Metadata, Record, text_of
from traceviz.model.updates import At, Notice, Status

_CANCELLED = ("Request cancelled.", "User cancelled the request.")
# Gemini CLI puts this in the model's mouth after a compression's summary.
_THANKS = "Got it. Thanks for the additional context!"
# Older versions send this when they judge that the model has more to say, sooner than a person can.
_NUDGE, _NUDGE_WITHIN = "Please continue.", timedelta(seconds=5)


class GeminiDecoder(ResponseDecoder):
    _reader = READER

    def __init__(self, *, rereading: bool = False) -> None:
        super().__init__(rereading=rereading)
        self._has_begun = self._is_subagent = False
        # Whether the file has had a `$set`. What was made from a document has none before its end.
        self._is_log = False
        # Whether the chat has just been started again: by a compression, or to resume it.
        self._has_restarted = False
        # The user's message after that. Only the next line tells a summary from a prompt.
        self._held: tuple[Record, UserText, At] | None = None
        # Whether the messages are copies of earlier ones, under new ids.
        self._is_copying = False

    def _read(self, record: Record, raw: bytes, start: int, stop: int) -> None:
        if self._held:
            self._release(*self._held, following=record)
        if (changed := record.set) is not None:
            self._is_log, self._is_copying = True, False
            if changed.session_id or changed.summary or changed.messages:
                self._read_metadata(changed, raw, (start, stop, None, self.shared.session))
            return
        kind = record.type
        at: At = start, stop, record.timestamp, self.shared.session
        if kind == "gemini" or record.tool_calls or record.tokens:
            if type(record.content) is list and not (record.model or record.tool_calls):
                self._read_stand_in(record, at)
                return
            self._has_restarted = self._is_copying = False
            if not self._has_begun:
                self._begin(at)
            self._read_response(record, at)
        elif kind == "user":
            content = record.content
            # Most are a result that its call has too.
            if not (type(content) is list and len(content) == 1 and content[0].function_response):
                self._read_user(record, raw, at)
        elif kind in ("info", "warning", "error"):
            self._read_notice(record, raw, at)
        elif record.session_id and kind is None:
            self._read_header(record, record.session_id, start, stop)
        elif record.rewind_to and (turns := self._prompts.turns_undone_by(record.rewind_to)):
            if self._parent is None:
                self._undo(at, turns)
        else:
            self._is_copying = False
            label = "$rewindTo" if record.rewind_to else "$patch" if record.patch else "unknown"
            self._bookkeeping(at, kind or label, raw, self._parent)

    # The session.

    def _read_header(self, header: Record, session_id: str, start: int, stop: int) -> None:
        if self._parent is not None or self.shared.session:
            return
        self.shared.session, self._is_subagent = session_id, header.kind == "subagent"
        self.shared.ids.add(session_id)
        at = start, stop, header.start_time, session_id
        self._tell(at, issue_id=session_id, identifier=session_id[:8], agent="Gemini CLI")
        self._tell(at, session_title=None if self._is_subagent else header.summary)
        if header.directories and self._is_subagent:
            self._begin(at, header.directories[0])

    def _begin(self, at: At, project: str | None = None) -> None:
        if not self._has_begun:
            self._has_begun = True
            self._begin_session(at, project)

    def _read_metadata(self, changed: Metadata, raw: bytes, at: At) -> None:
        # With no time, its row is in no figure.
        if not (self.shared.figures_only and self._has_begun):
            self._bookkeeping(at, "$set", raw, self._parent)
        if changed.summary and not self._is_subagent:  # A subagent's summary is its result.
            self._tell(at, session_title=changed.summary)
        if changed.session_id:
            self._has_restarted = True
        if changed.messages:
            self._read_memory(changed.messages, at)

    def _read_memory(self, messages: list[Message], at: At) -> None:
        """Find the working folder and a new compression among all that the model remembers."""
        for after, message in enumerate(messages, 1):
            if message.type != "user" or not self._is_new(message):
                continue
            following = messages[after] if after < len(messages) else None
            said, then = interpret(message), (at[0], at[1], message.timestamp, at[3])
            if said.meaning == "context":
                self._begin(then, workspace_in(said.text))
            elif said.meaning == "summary" or _is_thanks(following):
                self._compact(then, text_of(message.content))
            elif said.meaning == "prompt":
                self._prompts.add_copy(message.id, text_of(message.content))

    def _compact(self, at: At, summary: str | None) -> None:
        self._has_restarted = False
        self._out.append(
            Notice(*at, "compaction", "Context compacted", detail=summary, parent=self._parent)
        )

    # Messages.

    def _is_new(self, message: Message) -> bool:
        """Note a message that has one version only, and return whether it is its first time."""
        if self._rereading or message.id is None:
            return True
        count = len(self._messages)
        self._messages.setdefault(hash(message.id), 0)
        return len(self._messages) > count

    def _read_stand_in(self, record: Record, at: At) -> None:
        """Read a response that the program wrote: as a copy, or for one that was cut off."""
        self._is_copying |= record.thoughts is None
        if record.tokens:
            self._count(record.tokens, record, at)

    def _read_user(self, record: Record, raw: bytes, at: At) -> None:
        content = record.content
        if not self._is_new(record):
            return
        if self._rereading:
            self._compact(at, text_of(content))  # Its event knows whether it was one.
        elif self._is_copying:
            self._prompts.add_copy(record.id, text_of(content))
            return
        if (said := interpret(record)).meaning == "injected":
            return
        if said.meaning == "context":
            self._begin(at, workspace_in(said.text))
            self._bookkeeping(at, "session_context", raw, self._parent)
        elif self._has_restarted and said.meaning == "prompt" and not self._rereading:
            self._held = record, said, at
        else:
            self._read_said(record, said, at)

    def _release(self, record: Record, said: UserText, at: At, following: Record) -> None:
        self._held, self._has_restarted = None, False
        if _is_thanks(following):
            self._compact(at, text_of(record.content))
        else:
            self._read_said(record, said, at)

    def _read_said(self, record: Record, said: UserText, at: At) -> None:
        meaning, text, detail, images = said
        parent = self._parent
        if not self._has_begun:
            self._begin(at)
        if meaning == "summary":
            self._compact(at, text_of(record.content))
        elif meaning == "hint":
            self._say(at, "user", text, parent).origin = "queued"
        elif meaning == "command" or meaning == "notice":
            self._out.append(Notice(*at, meaning, text, detail=detail, parent=parent))
        elif not (text == _NUDGE and self._is_nudge(at)):
            if parent is None:
                self._cancelled = None
                self._prompts.add(record.id, text_of(record.content))
                self._start_turn(at)
            self._say(at, "user", text, parent, images)
            if detail:
                added = Notice(*at, "hook", "Added to the prompt", detail=detail, parent=parent)
                self._out.append(added)

    def _is_nudge(self, at: At) -> bool:
        if self._rereading or not self._turn_open:
            return False
        return bool(at[2] and self._responded_at and at[2] - self._responded_at < _NUDGE_WITHIN)

    def _read_notice(self, record: Record, raw: bytes, at: At) -> None:
        if not self._is_new(record):
            return
        self._is_copying = False
        text, parent = text_of(record.content).strip(), self._parent
        is_error = record.type == "error"
        if parent is None and (self._turn_open or self._rereading):
            if text in _CANCELLED:
                self._cancelled = text
                self._end_turn(at, "cancelled", None, text)
            elif is_error and text.startswith("[API Error"):
                self._end_turn(at, "failed", None, text)
            if not (self._turn_open or self._rereading):
                return
        if record.content == "" and record.type == "info" and not self._is_log:
            self._compact(at, None)  # It is all that a document shows of one.
        elif text and text not in _CANCELLED and not text.startswith("This request failed."):
            status: Status | None = "failed" if is_error else None
            self._out.append(Notice(*at, "notice", text, None, status, parent=parent))
        if self._rereading or not self._out or self._out[-1].start != at[0]:
            self._bookkeeping(at, str(record.type), raw, parent)


def _is_thanks(message: Message | None) -> bool:
    return message is not None and message.type == "gemini" and text_of(message.content) == _THANKS
