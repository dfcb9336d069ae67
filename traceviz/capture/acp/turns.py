"""Tracks one session's turns. One is open at a time, and each is written when it really begins.

In version 1 the answer to a prompt ends its turn, and the next in the queue begins. In version 2
the answer only acknowledges it, and the session's state marks the turns.

A prompt's `usage` is taken as that turn's own, as the Claude and Codex bridges send it. An agent
that sends the session's total there, which the schema allows, is overcounted.
"""

from collections.abc import Callable
from dataclasses import dataclass

from traceviz.capture.acp.json_values import (
    BoundedDict,
    Json,
    as_id,
    as_object,
    as_objects,
    error_text,
    text_of,
)
from traceviz.capture.acp.routing import SessionWriter

MAX_WAITING_PROMPTS = 64

_REQUEST_CANCELLED = -32800
_COMPLETING = (None, "end_turn", "max_tokens", "max_turn_requests")

_INPUTS = ("inputTokens", "cachedReadTokens", "cachedWriteTokens")


@dataclass(slots=True, eq=False)
class Prompt:
    """A user's prompt, which is waiting for its turn or has begun it."""

    blocks: list[Json]
    message_id: str = ""
    # The line that ends its turn, if the answer came while another turn was open.
    ending: tuple[str, Json | str] | None = None

    def is_repeated_by(self, message_id: str, content: object) -> bool:
        """Tell whether a message echoes this prompt, even before its id is acknowledged."""
        if self.message_id:
            return self.message_id == message_id
        text = text_of(content)
        if text:
            return text in text_of(self.blocks)
        return all(block in self.blocks for block in as_objects(content))


class TurnTracker:
    """Writes the start and end of each turn, calling `before_boundary` ahead of each."""

    def __init__(
        self, writer: SessionWriter, version: int, before_boundary: Callable[[], None]
    ) -> None:
        self.has_had_turn = False
        self.total = UsageTotal()
        self._writer = writer
        self._is_v2 = version >= 2
        self._before_boundary = before_boundary
        self._current: Prompt | None = None
        self._waiting: list[Prompt] = []
        self._echoes: BoundedDict[str, None] = BoundedDict(MAX_WAITING_PROMPTS)
        self._has_run = False
        self.has_worked = False
        # Set when the open turn's end may have been lost, so no later prompt must wait for it.
        self.may_have_ended = False

    @property
    def awaits_first_work(self) -> bool:
        return self._current is not None and not self.has_worked

    def ask(self, blocks: list[Json]) -> Prompt:
        prompt = Prompt(blocks)
        if self.may_have_ended:
            self.abandon_waiting()
        if self.may_have_ended or not (self._current or self._waiting):
            self._begin(prompt)
        else:
            self._waiting.append(prompt)
            self._writer.runtime("session/prompt", "A prompt is waiting for its turn")
            if len(self._waiting) > MAX_WAITING_PROMPTS:
                self._abandon(self._waiting[0])
        return prompt

    def answer(self, prompt: Prompt, result: Json, error: object) -> None:
        if error is not None:
            prompt.ending = _ending_of_error(error)
        elif self._is_v2 and "stopReason" not in result:
            prompt.message_id = as_id(result.get("messageId")) or prompt.message_id
            return
        else:
            prompt.ending = _ending_of(result)
        if prompt in self._waiting and self.may_have_ended:
            self._begin(prompt)
        self._advance()

    def change_state(self, update: Json) -> None:
        if update.get("state") == "running":
            if self._current is None:  # With no prompt, the agent has woken by itself.
                self._begin(self._waiting[0] if self._waiting else Prompt([]))
            self._has_run = True
        elif update.get("state") == "idle" and self._current:
            # A new session's first "idle" can cross its first prompt.
            if not (update.get("stopReason") or self._has_run or self.has_worked):
                return
            fields = ("stopReason", "usage", "_meta")
            response = {name: update[name] for name in fields if name in update}
            self._current.ending = _ending_of(response, update.get("error"))
            self._advance()
            # Whether cancelling also emptied the agent's queue is not reported.
            self.may_have_ended = update.get("stopReason") == "cancelled"

    def is_echo(self, update: Json) -> bool:
        """Tell whether a user message only repeats a prompt that begins a turn."""
        message_id = as_id(update.get("messageId"))
        if message_id in self._echoes:
            return True
        unanswered = [self._current] if self._current and not self.has_worked else []
        for prompt in [*unanswered, *self._waiting]:
            if prompt.is_repeated_by(message_id, update.get("content")):
                return self._claim_echo(prompt, message_id)
        return bool(message_id and self._current and self._current.message_id == message_id)

    def abandon_waiting(self) -> None:
        for prompt in list(self._waiting):
            self._abandon(prompt)

    def _claim_echo(self, prompt: Prompt, message_id: str) -> bool:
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
        self._current, self.has_had_turn = prompt, True
        self._has_run = self.has_worked = self.may_have_ended = False
        self._writer.line("turn_started", {"prompt": prompt.blocks})

    def _end(self, kind: str, message: Json | str) -> None:
        self._before_boundary()
        self._current = None
        usage = self.total.after_turn(message["response"]) if isinstance(message, dict) else None
        self._writer.line(kind, message, usage=usage)

    def _abandon(self, prompt: Prompt) -> None:
        self._waiting.remove(prompt)
        self._writer.notice("A queued prompt got no turn", detail=text_of(prompt.blocks))


def _ending_of(response: Json, error: object = None) -> tuple[str, Json]:
    reason = response.get("stopReason")
    message = {"response": response} | ({"error": error_text(error)} if error else {})
    if reason == "cancelled":
        return "turn_cancelled", message
    return "turn_completed" if reason in _COMPLETING and not error else "turn_failed", message


def _ending_of_error(error: object) -> tuple[str, str]:
    is_cancelled = isinstance(error, dict) and error.get("code") == _REQUEST_CANCELLED
    return "turn_cancelled" if is_cancelled else "turn_failed", error_text(error)


class UsageTotal:
    """A session's running total, cached input included: Lorenz's only source of turn tokens."""

    def __init__(self) -> None:
        self._input = 0
        self._output = 0
        self._is_reported = False

    def after_update(self, update: Json) -> Json | None:
        """Take the total from Lorenz's Codex bridge, whose responses cover only one request."""
        total = as_object(as_object(update.get("_meta")).get("symphony/totalUsage"))
        if not total:
            return None
        self._is_reported = True
        self._input, self._output = _sum(total, *_INPUTS), _sum(total, "outputTokens")
        return self._usage()

    def after_turn(self, response: Json) -> Json | None:
        own = as_object(response.get("usage"))
        if not self._is_reported:
            if not any(type(own.get(name)) is int for name in ("inputTokens", "outputTokens")):
                return None
            self._input += _sum(own, *_INPUTS)
            self._output += _sum(own, "outputTokens")
        return self._usage()

    def _usage(self) -> Json:
        total = self._input + self._output
        return {"inputTokens": self._input, "outputTokens": self._output, "totalTokens": total}


def _sum(tokens: Json, *names: str) -> int:
    counts = (tokens.get(name) for name in names)
    return sum(count for count in counts if type(count) is int and 0 <= count < 2**40)
