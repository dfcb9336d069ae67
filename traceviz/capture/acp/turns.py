"""One session's turns. Only one is open at a time, and each is written when it really begins.

In version 1 the answer to a prompt ends its turn, and the next in the queue begins. In version 2
the answer only acknowledges it, and the session's state marks the turns.
"""

from collections.abc import Callable
from dataclasses import dataclass

from traceviz.capture.acp.traces import Writer
from traceviz.capture.acp.usage import RunningTotal
from traceviz.capture.acp.values import Json, Recent, as_id, as_objects, error_text, text_of

MAX_WAITING_PROMPTS = 64

_REQUEST_CANCELLED = -32800
_COMPLETING = (None, "end_turn", "max_tokens", "max_turn_requests")


@dataclass(slots=True, eq=False)
class Prompt:
    blocks: list[Json]
    message_id: str = ""
    # The line that ends its turn, if the answer came while another turn was open.
    ending: tuple[str, Json | str] | None = None

    def is_repeated_by(self, message_id: str, content: object) -> bool:
        """The repeat can come before the acknowledgement that gives its id."""
        if self.message_id:
            return self.message_id == message_id
        text = text_of(content)
        if text:
            return text in text_of(self.blocks)
        return all(block in self.blocks for block in as_objects(content))


class Turns:
    """`before_boundary` is called ahead of each line that begins or ends a turn."""

    def __init__(self, writer: Writer, version: int, before_boundary: Callable[[], None]) -> None:
        self.has_had_one = False
        self.total = RunningTotal()
        self._writer = writer
        self._is_v2 = version >= 2
        self._before_boundary = before_boundary
        self._current: Prompt | None = None
        self._waiting: list[Prompt] = []
        self._echoes: Recent[str, None] = Recent(MAX_WAITING_PROMPTS)
        self._has_run = False
        self._has_worked = False
        self._in_doubt = False

    @property
    def awaits_first_work(self) -> bool:
        return self._current is not None and not self._has_worked

    def ask(self, blocks: list[Json]) -> Prompt:
        prompt = Prompt(blocks)
        if self._in_doubt:
            self.abandon_waiting()
        if self._in_doubt or not (self._current or self._waiting):
            self._begin(prompt)
        else:
            self._waiting.append(prompt)
            self._writer.runtime("session/prompt", "A prompt is waiting for its turn")
            if len(self._waiting) > MAX_WAITING_PROMPTS:
                self._abandon(self._waiting[0])
        return prompt

    def answer(self, prompt: Prompt, result: Json, error: object) -> None:
        if error is not None:
            prompt.ending = _failure(error)
        elif self._is_v2 and "stopReason" not in result:
            prompt.message_id = as_id(result.get("messageId")) or prompt.message_id
            return
        else:
            prompt.ending = _ending(result)
        if prompt in self._waiting and self._in_doubt:
            self._begin(prompt)
        self._advance()

    def change_state(self, update: Json) -> None:
        if update.get("state") == "running":
            if self._current is None:  # With no prompt, the agent has woken by itself.
                self._begin(self._waiting[0] if self._waiting else Prompt([]))
            self._has_run = True
        elif update.get("state") == "idle" and self._current:
            # A new session's first "idle" can cross its first prompt.
            if not (update.get("stopReason") or self._has_run or self._has_worked):
                return
            fields = ("stopReason", "usage", "_meta")
            response = {name: update[name] for name in fields if name in update}
            self._current.ending = _ending(response, update.get("error"))
            self._advance()
            # Whether cancelling also emptied the agent's queue is not reported.
            self._in_doubt = update.get("stopReason") == "cancelled"

    def is_echo(self, update: Json) -> bool:
        """Whether a user message only repeats a prompt that begins a turn."""
        message_id = as_id(update.get("messageId"))
        if message_id in self._echoes:
            return True
        unanswered = [self._current] if self._current and not self._has_worked else []
        for prompt in [*unanswered, *self._waiting]:
            if prompt.is_repeated_by(message_id, update.get("content")):
                return self._place(prompt, message_id)
        return bool(message_id and self._current and self._current.message_id == message_id)

    def note_work(self) -> None:
        self._has_worked = True

    def doubt(self) -> None:
        """Lines were lost. If one ended the open turn, no later prompt must wait for it."""
        self._in_doubt = True

    def abandon_waiting(self) -> None:
        for prompt in list(self._waiting):
            self._abandon(prompt)

    def _place(self, prompt: Prompt, message_id: str) -> bool:
        if self._current is None:
            self._begin(prompt)
        elif prompt is not self._current and self._is_v2:
            self._waiting.remove(prompt)  # The agent took it into the turn under way.
            return False
        if message_id:
            prompt.message_id = message_id
            self._echoes[message_id] = None
        return True

    def _advance(self) -> None:
        """End the open turn if it is answered, and go on through the queue."""
        while self._current is None or self._current.ending:
            if self._current and self._current.ending:
                self._end(*self._current.ending)
            if not self._waiting or (self._is_v2 and not self._waiting[0].ending):
                return
            self._begin(self._waiting[0])

    def _begin(self, prompt: Prompt) -> None:
        if prompt in self._waiting:
            self._waiting.remove(prompt)
        self._before_boundary()
        self._current, self.has_had_one = prompt, True
        self._has_run = self._has_worked = self._in_doubt = False
        self._writer.line("turn_started", {"prompt": prompt.blocks})

    def _end(self, kind: str, message: Json | str) -> None:
        self._before_boundary()
        self._current = None
        usage = self.total.after_turn(message["response"]) if isinstance(message, dict) else None
        self._writer.line(kind, message, usage=usage)

    def _abandon(self, prompt: Prompt) -> None:
        self._waiting.remove(prompt)
        self._writer.notice("A queued prompt got no turn", detail=text_of(prompt.blocks))


def _ending(response: Json, error: object = None) -> tuple[str, Json]:
    reason = response.get("stopReason")
    message = {"response": response} | ({"error": error_text(error)} if error else {})
    if reason == "cancelled":
        return "turn_cancelled", message
    return "turn_completed" if reason in _COMPLETING and not error else "turn_failed", message


def _failure(error: object) -> tuple[str, str]:
    is_cancelled = isinstance(error, dict) and error.get("code") == _REQUEST_CANCELLED
    return "turn_cancelled" if is_cancelled else "turn_failed", error_text(error)
