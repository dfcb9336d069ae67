"""A session as exchanges: something that the user typed, and what the agent did until the next."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec import Struct

from traceviz.analysis.actions import Action
from traceviz.model.events import Event, ToolCall, spanned_ms
from traceviz.model.times import elapsed_ms
from traceviz.timeline.diffs import changed_lines

_TEXT_CHARS = 4000
_REMEMBERED_LINES = 5000
# A shorter line, such as `}` or `return nil`, is too common to tell who wrote it.
_SHORTEST_LINE = 14
_OPENING_REPLIES = 8
_OPENING_ACTIONS = 5
_UNDOING = re.compile(r"\bgit (?:\w+ --abort|reset|revert|restore|checkout (?:\S+ )?--)")


class Moment(Struct, gc=False):
    """An event, and how long the agent had waited for a person by its end."""

    event: Event
    idle_ms: int


@dataclass(slots=True, eq=False)
class Exchange:
    number: int
    message: Moment
    # With any messages that followed before the agent had done a thing.
    text: str
    # Whether the user had just interrupted the agent, and the call that they had just refused.
    after_interrupt: bool = False
    refusal: Moment | None = None
    refused_files: tuple[str, ...] = ()
    # Whether the agent had changed any file before.
    after_edits: bool = False
    messages: int = 1
    # The agent's first thought and replies, and its last reply.
    thought: str = ""
    replies: dict[Event, str] = field(default_factory=dict)
    first_reply: Moment | None = None
    last_reply: Moment | None = None
    last_reply_text: str = ""
    # Its last reply or call.
    last_step: Moment | None = None
    actions: int = 0
    first_edit: Moment | None = None
    last_edit: Moment | None = None
    files: dict[str, None] = field(default_factory=dict)
    # Whether the first check that ran before any edit failed.
    first_check_failed: bool | None = None
    # Whether it began by taking something back.
    undoes: bool = False
    # Where it rewrote lines from an earlier exchange: the edit that wrote the first of them, that
    # one's exchange, and the last edit that rewrote any.
    rewritten: Moment | None = None
    rewritten_number: int = 0
    rework: Moment | None = None
    reworked_files: dict[str, None] = field(default_factory=dict)


def working_ms(first: Moment, last: Moment) -> int | None:
    """Return the time from one moment to another, less any that went by waiting for a person."""
    own_wait_ms = first.event.waited_ms if isinstance(first.event, ToolCall) else 0
    whole = spanned_ms(first.event, last.event)
    return whole and max(0, whole - (last.idle_ms - first.idle_ms) - own_wait_ms)


class ExchangeBuilder:
    """Builds one session's exchanges. A subagent's edits count, and its words do not."""

    def __init__(self) -> None:
        self.current: Exchange | None = None
        self._has_edited = False
        # By the hash of each line that the agent wrote: that edit, and its exchange's number.
        self._written: dict[int, tuple[Moment, int]] = {}
        self._refusal: Moment | None = None
        self._last: Event | None = None
        self._idle_ms = 0

    def begin(self, event: Event, text: str) -> None:
        """Begin an exchange with a message that the user typed."""
        last = self._last
        self._wait_for(event)
        is_new_turn = last is not None and last.turn is not event.turn
        interrupted = is_new_turn and last and last.turn and last.turn.status == "cancelled"
        number = self.current.number + 1 if self.current else 0
        text, refusal, self._refusal = text[:_TEXT_CHARS], self._refusal, None
        exchange = self.current = Exchange(number, self._moment(event), text, bool(interrupted))
        exchange.after_edits = self._has_edited
        if refusal and isinstance(call := refusal.event, ToolCall):
            exchange.refusal = refusal
            exchange.refused_files = tuple(map(call.relative, call.paths)) * call.changes_files

    def extend(self, event: Event, text: str) -> bool:
        """Add a message to the current exchange, if the agent has not begun to answer that."""
        exchange = self.current
        if exchange is None or exchange.last_step or self._refusal:
            return False
        if exchange.message.event.is_typed != event.is_typed:
            return False
        # After an API error the user has a reason of their own to write again, and may move on.
        turn = self._last.turn if self._last else None
        follows_failure = turn is not None and turn is not event.turn and turn.status == "failed"
        if follows_failure and not exchange.text.endswith(text[:_TEXT_CHARS]):
            return False
        self._wait_for(event)
        self._moment(event)
        if not follows_failure:
            exchange.text = f"{exchange.text}\n{text}"[:_TEXT_CHARS]
            exchange.messages += 1
        return True

    def add_words(self, event: Event, text: str) -> None:
        """Take in a reply or a thought of the main agent's. One that has grown may come again."""
        if (exchange := self.current) is None or not text.strip():
            return
        moment, self._refusal = self._moment(event), None
        if event.kind == "thought":
            exchange.thought = exchange.thought or text[:_TEXT_CHARS]
            return
        if len(exchange.replies) < _OPENING_REPLIES or event in exchange.replies:
            exchange.replies[event] = text[: _TEXT_CHARS // 4]
        exchange.first_reply = exchange.first_reply or moment
        exchange.last_reply = exchange.last_step = moment
        exchange.last_reply_text = text[:_TEXT_CHARS]

    def add_refusal(self, action: Action) -> None:
        self._idle_ms += action.call.waited_ms
        self._refusal = self._moment(action.call)

    def add_action(self, action: Action) -> None:
        if (exchange := self.current) is None:
            return
        self._idle_ms += action.call.waited_ms
        moment = exchange.last_step = self._moment(action.call)
        exchange.actions += 1
        if (
            exchange.actions <= _OPENING_ACTIONS
            and "git " in action.line
            and _UNDOING.search(action.line)
        ):
            exchange.undoes = True
        if action.check and exchange.first_check_failed is None and not exchange.first_edit:
            exchange.first_check_failed = action.failed
        if action.call.changes_files and not action.failed:
            self._add_edit(exchange, action, moment)

    def _add_edit(self, exchange: Exchange, action: Action, moment: Moment) -> None:
        self._has_edited = True
        exchange.first_edit, exchange.last_edit = exchange.first_edit or moment, moment
        exchange.files |= dict.fromkeys(map(action.call.relative, action.call.paths))
        for diff in action.diffs:
            old, new = map(_line_keys, changed_lines(diff))
            for key in (it for it in old if it not in new):
                author, number = self._written.pop(key, (None, exchange.number))
                if author and number < exchange.number:
                    if exchange.rewritten is None or number > exchange.rewritten_number:
                        exchange.rewritten, exchange.rewritten_number = author, number
                    exchange.rework = moment
                    exchange.reworked_files[action.call.relative(diff.path)] = None
            self._written |= {it: (moment, exchange.number) for it in new if it not in old}
        if len(self._written) > 2 * _REMEMBERED_LINES:
            self._written = dict(list(self._written.items())[-_REMEMBERED_LINES:])

    def _wait_for(self, message: Event) -> None:
        """Leave the time until a prompt came off the agent's clock."""
        if message.origin is None and (last := self._last):
            self._idle_ms += elapsed_ms(last.end or last.time, message.time) or 0

    def _moment(self, event: Event) -> Moment:
        self._last = event
        return Moment(event, self._idle_ms)


def _line_keys(lines: Iterable[str]) -> dict[int, None]:
    """Return the lines' hashes in order. A set's order would differ from process to process."""
    return {hash(line): None for line in map(str.strip, lines) if len(line) >= _SHORTEST_LINE}
