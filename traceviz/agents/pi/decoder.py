"""The entries of a pi session, or the events of `pi --mode json`, as updates.

File order is kept, with every branch in it: what was abandoned was still paid for. The history
that a fork begins with is left out, since its parent has it.
"""

import re
from datetime import datetime, timedelta

from msgspec.structs import asdict

from traceviz.agents.json_lines import BadLine
from traceviz.agents.pi.content import split_prompt, text_and_images
from traceviz.agents.pi.messages import MessageDecoder, time_of
from traceviz.agents.pi.tree import Tree
from traceviz.agents.pi.wire import READER, Entry, Message
from traceviz.model.updates import At, Notice, Undo
from traceviz.text import plural

# The second is how `--mode json` gives a message that is complete.
_MESSAGES = ("message", "message_end")
_FRAGMENTS = ("message_start", "message_update", "tool_execution_update")
_COMPACTED = ("compaction_end", "auto_compaction_end")
_SESSION_FILE = re.compile(r"(?:\d{4}-[\dT-]+Z_)?([^/\\]+)\.jsonl")
# Some providers report an interrupt as an error.
_ABORTED = ("Request was aborted", "Request was aborted.", "This operation was aborted")
# A message that steers a turn follows the last result at once. One after a restart does not.
_STEERING_DELAY = timedelta(seconds=1)
_HEADLINE_CHARS = 300


class PiDecoder(MessageDecoder):
    _reader = READER

    def __init__(self, *, rereading: bool = False) -> None:
        super().__init__(rereading=rereading)
        self._tree = Tree()
        self._model: str | None = None
        # When the fork was made, until its first message of its own.
        self._forked_at: datetime | None = None
        # The time of the latest result, if the agent has yet to answer it.
        self._result_at: datetime | None = None

    def _read(self, entry: Entry, raw: bytes, start: int, stop: int) -> None:
        kind, entry_id, message, tree = entry.type, entry.id, entry.message, self._tree
        time = entry.timestamp or (time_of(message) if message else None)
        at: At = start, stop, time, self.shared.session
        if kind == "session":
            self._read_header(entry, at)
            return
        if entry_id is not None and not self._rereading:
            if entry_id in tree.turn_of:
                return  # It was written twice.
            if entry.parent_id != tree.leaf and entry.parent_id != "":
                self._branch(entry.parent_id, at)
        if self._forked_at and self._is_copy(entry, self._forked_at):
            self._tell(
                (start, stop, None, at[3]), title=entry.name if kind == "session_info" else None
            )
        elif kind not in _MESSAGES:
            self._read_other(entry, raw, at)
        elif message is None:
            raise BadLine("a message entry with no message")
        elif message.role == "toolResult":
            self._result_at = time
            self._read_result(message, at)
        elif message.role == "assistant":
            self._read_assistant(message, entry_id, at)
        else:
            self._read_input(message, raw, at)
        if entry_id is not None:
            tree.leaf, tree.turn_of[entry_id] = entry_id, tree.turn

    def _start_turn(self, at: At, *, open_ended: bool = True) -> None:
        super()._start_turn(at)
        self._tree.begin_turn()

    # The session, and where in its tree an entry is.

    def _read_header(self, header: Entry, at: At) -> None:
        origin = header.parent_session or header.branched_from
        if self.shared.session is None and header.id:
            self.shared.session = header.id
            self.shared.ids.add(header.id)
            # Format 1 dates its header by the first reply, which is later than the first entries.
            at = at[0], at[1], at[2] if header.version or origin else None, header.id
            self._begin_session(at, header.cwd)
            named = _SESSION_FILE.fullmatch(re.split(r"[/\\]", origin or "")[-1])
            self._tell(at, issue_id=header.id, identifier=header.id[:13], model=header.model_id)
            self._tell(at, agent="pi", forked_from=named[1] if named else None)
        self._forked_at = header.timestamp if origin and not self._rereading else None

    def _is_copy(self, entry: Entry, forked_at: datetime) -> bool:
        """Return whether a fork's entry is its parent's. Format 1 dates a copied entry anew."""
        message = entry.message
        time = (time_of(message) if message else None) or entry.timestamp
        if time is not None and time < forked_at:
            return True
        if message:
            self._forked_at = None
        return False

    def _branch(self, parent_id: str | None, at: At) -> None:
        if (move := self._tree.move_to(parent_id)) is None:
            return
        self._result_at = None
        # Work that goes on from here is no part of the turn that began last.
        self._has_turn = self._has_turn and not (move.undone or move.restored)
        if move.restored:
            turns = plural(len(move.restored), "turn")
            text = f"The user returned to an earlier branch, restoring {turns}"
            self._out += Notice(*at, "notice", text), Undo(*at, move.undone, move.restored)
        elif move.undone:
            self._undo(at, move.undone)
        elif self._tree.turn:
            self._out.append(Notice(*at, "notice", "The user went back to an earlier point"))

    # Messages.

    def _read_assistant(self, message: Message, entry_id: str | None, at: At) -> None:
        if not (self._turn_open and self._has_turn):
            self._work(at)
        self._result_at = None
        if message.model != self._model:
            self._model = message.model
            self._tell(at, model=message.model)
        has_calls = self._read_response(message, at)
        if message.usage:
            model = message.response_model or message.model
            self._spend(message.usage, at, entry_id, model, fills_context=True)
        if (reason := message.stop_reason) == "toolUse":
            return
        if reason == "aborted" or (reason == "error" and message.error_message in _ABORTED):
            self._end_turn(at, "cancelled", None, "Interrupted by the user")
        elif reason == "error":
            self._end_turn(at, "failed", None, message.error_message or "API error")
        elif reason in ("stop", "length") and not has_calls:
            self._end_turn(at, "completed", "end_turn" if reason == "stop" else "max_tokens")

    def _read_input(self, message: Message, raw: bytes, at: At) -> None:
        if message.role == "user":
            self._read_prompt(message, at)
        elif message.role == "bashExecution":
            notice = Notice(*at, "command", f"! {message.command or ''}", detail=message.output)
            notice.exit_code = message.exit_code
            notice.status = "cancelled" if message.cancelled else None
            self._out.append(notice)
        elif message.role in ("custom", "hookMessage"):  # The second is format 2's word.
            self._read_extension_message(message, raw, at)
        else:
            self._bookkeeping(at, message.role or "message", raw, None)

    def _read_prompt(self, message: Message, at: At) -> None:
        text, images = text_and_images(message.content)
        typed, attached = split_prompt(text)
        time, result_at = at[2], self._result_at
        steers = self._turn_open and time and result_at and time - result_at < _STEERING_DELAY
        if not steers:
            self._start_turn(at)
        self._say(at, "user", typed, None, images).origin = "queued" if steers else None
        for number, (headline, detail) in enumerate(attached):
            self._note(at, headline, detail, f"attachment {number}")

    def _read_extension_message(self, message: Message | Entry, raw: bytes, at: At) -> None:
        """Show what an extension told the model, unless it hid that from the user."""
        sender, text = message.custom_type or "An extension", text_and_images(message.content)[0]
        if message.display is False:
            self._bookkeeping(at, sender, raw, None)
        else:
            self._note(at, f"{sender}: {text[:_HEADLINE_CHARS]}", text, "extension")
        # If an agent that was done answers it, that is a new turn.
        self._has_turn = self._turn_open

    # Everything else.

    def _read_other(self, entry: Entry, raw: bytes, at: At) -> None:
        entry = _entry_in(entry)
        kind = entry.type
        if kind == "compaction":
            size = "" if entry.tokens_before is None else f" at {entry.tokens_before:,} tokens"
            self._out.append(
                Notice(*at, "compaction", f"Context compacted{size}", detail=entry.summary)
            )
        elif kind == "branch_summary":
            self._note(at, "A summary of the branch that was left", entry.summary, "summary")
        elif kind == "label" and entry.label:
            self._note(at, f"Label: {entry.label}", None, "label")
        elif kind == "custom_message":
            self._read_extension_message(entry, raw, at)
        elif kind not in _FRAGMENTS:
            self._bookkeeping(at, kind, raw, None)
        if kind == "session_info":
            self._tell(at, title=entry.name)
        elif kind == "model_change":
            self._model = entry.model_id
            self._tell(at, model=entry.model_id)
        if entry.usage and kind not in _FRAGMENTS:
            self._spend(
                entry.usage, at, entry.id, entry.model or self._model, summed=kind != "usage"
            )

    def _note(self, at: At, text: str, detail: str | None, key: str) -> None:
        """Put out a notice. `key` tells it from others on the same line."""
        self._out.append(Notice(*at, "notice", text, key, None, detail, begins=True))


def _entry_in(event: Entry) -> Entry:
    """Return the compaction or the usage that an event of `--mode json` tells of, or the event."""
    if event.result and event.type in _COMPACTED:
        return Entry("compaction", **asdict(event.result))
    if event.entry and event.entry.type in ("compaction", "usage"):
        return Entry(**asdict(event.entry))
    return event
