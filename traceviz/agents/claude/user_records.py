"""The records in the user's name: prompts, results of calls, and much that nobody typed."""

import re
from collections.abc import Sequence
from typing import Any

from traceviz.agents.claude.background import BackgroundTasks
from traceviz.agents.claude.blocks import call_result, text_of, texts_and_images
from traceviz.agents.claude.branches import Branches
from traceviz.agents.claude.edits import made_diffs
from traceviz.agents.claude.queue import MessageQueue
from traceviz.agents.claude.user_text import (
    PLAN_PROMPT,
    UserText,
    interpret,
    split_context,
    words_in_refusal,
)
from traceviz.agents.claude.wire import Attachment, Block, Message, Record, Sender, ToolResult
from traceviz.agents.json_lines import convert
from traceviz.agents.transcript import TranscriptDecoder
from traceviz.model.updates import At, Call, Image, Notice, Origin, Status, Wait

_EARLIER_TRANSCRIPT = re.compile(r"read the full transcript at: .*?([0-9a-f-]{36})\.jsonl")
_SLASH_COMMAND = re.compile(r"/[\w:-]+(?: |$)")
_CONTEXT_CHARS = 300


class UserRecordDecoder(TranscriptDecoder[Record]):
    """The half of `ClaudeDecoder` that tells who said what."""

    def __init__(self, *, rereading: bool = False) -> None:
        super().__init__(rereading=rereading)
        self._queue = MessageQueue()
        self._background = BackgroundTasks()
        self._branches = Branches()
        self._has_answered = False
        # Whether this is `stream-json` output, in which a `result` record ends every turn.
        self._is_headless = False

    def _start_turn(self, at: At, *, open_ended: bool = True) -> None:
        super()._start_turn(at, open_ended=not self._is_headless)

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

    def _read_user(self, record: Record, message: Message, at: At, parent: str | None) -> None:
        content, results = message.content, 0
        if type(content) is list:
            for block in content:
                if block.type == "tool_result":
                    self._end_call(call_result(at, block, record, parent), record, at)
                    results += 1
            if results == len(content):
                return
        if self._is_copy(record):
            return
        key = hash((content if type(content) is str else text_of(record), record.timestamp))
        if parent is None:
            self.shared.history.add(key)
        elif self._is_inherited(key):
            return
        texts, images = texts_and_images(content)
        if record.is_compact_summary:
            summary = "\n\n".join(texts)
            self._out.append(
                Notice(*at, "compaction", None, "compaction", None, summary, parent=parent)
            )
            self._note_earlier_session(summary, at)
            return
        sender = record.origin.kind if isinstance(record.origin, Sender) else record.origin
        if len(texts) > 1 and (first := interpret(texts[:1], sender)).meaning == "interrupt":
            self._read_said(first, texts.pop(0), at, parent)
        said = interpret(texts, sender)
        if record.is_meta and said.meaning not in ("hook", "task", "message"):
            said, texts, images = UserText("injected"), [], []
        is_own_record = parent is None and not results
        is_prompt = said.meaning == "prompt" or (said.meaning == "injected" and bool(images))
        if is_prompt and is_own_record:
            self._read_prompt(record, said, images, at)
        elif self._rereading or not self._queue.is_repeat(said, begins_turn=is_own_record):
            origin: Origin | None = "queued" if results else None
            self._read_said(said, "\n\n".join(texts), at, parent, images, origin)
        if is_own_record and not is_prompt and record.parent_uuid is not None:
            self._branches.note_between(record.parent_uuid, record.uuid)
        self._read_context(texts, at, parent)

    def _read_prompt(self, record: Record, said: UserText, images: list[Image], at: At) -> None:
        self._queue.is_repeat(said, begins_turn=True)
        if not self._rereading and (undone := self._branches.turns_undone_by(record.parent_uuid)):
            self._undo(at, undone)
        self._start_turn(at)
        self._has_answered = False
        prompt = self._say(at, "user", said.text, None, images)
        if said.text.startswith(PLAN_PROMPT):
            prompt.origin = "generated"
            self._note_earlier_session(said.text, at)

    def _note_earlier_session(self, text: str, at: At) -> None:
        if (named := _EARLIER_TRANSCRIPT.search(text[-1000:])) and named[1] not in self.shared.ids:
            self._tell(at, forked_from=named[1])

    def _read_said(
        self,
        said: UserText,
        whole: str,
        at: At,
        parent: str | None,
        images: Sequence[Image] = (),
        origin: Origin | None = None,
    ) -> None:
        """Put out what begins no turn. `whole` is the text that `said` was made from."""
        meaning, text, detail, failed = said
        status: Status | None = "failed" if failed else None
        if meaning == "prompt" or (meaning == "injected" and images):
            self._say(at, "user", text, parent, images).origin = origin
        elif meaning == "interrupt" and parent is None:
            self._end_turn(at, "cancelled", None, text)
        elif meaning in ("command", "output"):
            notice = Notice(*at, "command", text or None, "command", None, detail, parent=parent)
            notice.begins = meaning == "command"
            self._out.append(notice)
            # If an agent that was done answers a command, that is a new turn.
            self._has_turn = self._turn_open and not self._has_answered
            if text == "/clear":
                self._branches.forget_start()
        elif meaning in ("hook", "blocked"):
            self._out.append(Notice(*at, "hook", text, None, status, detail, parent=parent))
            if meaning == "blocked" and parent is None:
                self._end_turn(at, "cancelled", None, "Stopped by a hook")
        elif meaning == "task":
            # Where the call is known, the failure is the call's, and is not counted twice.
            endings = list(self._background.endings_in(at, whole))
            status = None if endings else status
            self._out += Notice(*at, "notice", text, None, status, detail, parent=parent), *endings
        elif meaning != "injected":
            self._out.append(Notice(*at, "notice", text, None, status, detail, parent=parent))

    def _read_context(self, texts: list[str], at: At, parent: str | None) -> None:
        """Show what an editor or a hook has put in front of a prompt."""
        contexts = [context for text in texts for context in split_context(text)[0]]
        if told := "\n\n".join(text for tag, text in contexts if tag.startswith("ide_")):
            text = f"From the editor: {told[:_CONTEXT_CHARS]}"
            self._out.append(
                Notice(*at, "notice", text, "editor", None, told, begins=True, parent=parent)
            )
        if told := "\n\n".join(text for tag, text in contexts if tag.endswith("-hook")):
            self._out.append(
                Notice(*at, "hook", "Added to the prompt", None, None, told, parent=parent)
            )

    def _end_call(self, call: Call, record: Record, at: At) -> None:
        shared, parent = self.shared, call.parent
        if shared.call_parents.get(call.call_id, parent) != parent and not self._rereading:
            return  # A fork's copy of its parent's history.
        detail = record.tool_use_result if type(record.tool_use_result) is ToolResult else None
        if detail and detail.file_path and call.status == "completed" and not shared.figures_only:
            call.diffs, call.original = made_diffs(detail), detail.original_file
        if detail and detail.agent_id:
            shared.spawns.link(detail.agent_id, call.call_id)
            call.spawns = True
        elif call.call_id in shared.spawns.open_calls:
            shared.spawns.returned(call.call_id)
        self._out.append(call)
        if task_end := self._background.note_result(call, record):
            self._out.append(task_end)
        if call.refused and (said := words_in_refusal(call.output or ""))[0]:
            self._out.append(Wait(*at, call.call_id))
            self._read_reply(*said, call, record, at)
        elif detail and detail.answers:
            answers = "\n\n".join(str(answer) for answer in detail.answers.values())
            self._read_reply(answers, "answer", call, record, at)

    def _read_reply(self, text: str, origin: Origin, call: Call, record: Record, at: At) -> None:
        if not self._is_copy(record, hash(call.call_id)):
            self._say(at, "user", text, call.parent, (), call.call_id).origin = origin

    # The queue.

    def _read_queue_operation(self, plain: dict[str, Any], at: At) -> None:
        content = convert(plain.get("content"), str | list[Block] | None)  # type: ignore[arg-type]
        texts, images = texts_and_images(content)
        said = interpret(texts) if texts or images else None
        operation, queue = plain.get("operation"), self._queue
        if operation == "enqueue" and said:
            queue.add(said, at[:2])
            if said.meaning in ("task", "message"):  # It is news now, whenever the agent hears.
                queue.note_shown(said)
                self._read_said(said, "\n\n".join(texts), at, self._parent)
            elif self._rereading:
                self._say(at, "user", said.text, self._parent, images, "queued")
        elif operation == "dequeue":
            queue.dequeue()
        elif operation in ("remove", "popAll") and not self._rereading:
            queued = queue.take(said)
            # With `popAll` the user has taken it back, to edit it.
            is_delivered = operation == "remove" and "absorb" in str(plain.get("reason", "absorb"))
            if is_delivered and queued and queued.said.meaning == "prompt" and not queued.is_shown:
                self._deliver(queued.said, queued.span, at)
            elif is_delivered and queued is None and said and said.meaning == "prompt":
                self._deliver(said, None, at)
        elif operation == "remove" and said:
            self._say(at, "user", said.text, self._parent, images, "removed")

    def _deliver(self, said: UserText, span: tuple[int, int] | None, at: At) -> None:
        self._queue.note_shown(said)
        if _SLASH_COMMAND.match(said.text):
            self._out.append(Notice(*at, "command", said.text, parent=self._parent))
        else:
            text = self._say(
                at, "user", said.text, self._parent, (), "queued" if span else "removed"
            )
            text.origin, text.text_span = "queued", span

    def _read_queued_attachment(self, attachment: Attachment, at: At, parent: str | None) -> None:
        sender = None if attachment.command_mode == "prompt" else attachment.command_mode
        texts, images = texts_and_images(attachment.prompt)
        said = interpret(texts, sender)
        if self._rereading or not self._queue.is_repeat(said, begins_turn=False):
            self._read_said(said, "\n\n".join(texts), at, parent, images, "queued")
        elif images:  # The queue's records hold only the text.
            self._say(at, "user", "", parent, images).origin = "queued"

    def _read_local_command(self, text: str, at: At, parent: str | None) -> None:
        said = interpret([text])
        self._queue.is_repeat(said, begins_turn=True)
        self._read_said(said, text, at, parent)
