"""Messages that the user typed while the agent was at work.

An `enqueue` record holds the text. If it is delivered during the turn, a `remove` record follows,
which may be bare; and only newer versions add an attachment with the text.
"""

from msgspec import Struct

from traceviz.agents.claude.user_text import UserText

_MAX_WAITING = 100


class Queued(Struct, eq=False):
    said: UserText
    # The position of its `enqueue` line.
    span: tuple[int, int]
    is_shown: bool = False


class MessageQueue:
    """Follows the queue, so that each message is shown once, whichever records repeat it."""

    def __init__(self) -> None:
        self._waiting: list[Queued] = []
        # What has been shown from the queue's records, and may be repeated by another.
        self._shown: list[UserText] = []

    def add(self, said: UserText, span: tuple[int, int]) -> None:
        self._waiting = [*self._waiting[-_MAX_WAITING:], Queued(said, span)]

    def note_shown(self, said: UserText) -> None:
        self._shown = [*self._shown[-_MAX_WAITING:], said]

    def dequeue(self) -> None:
        """Drop the oldest, which a record of its own is about to deliver."""
        del self._waiting[:1]

    def take(self, said: UserText | None) -> Queued | None:
        """Remove that message, or else the oldest that was typed, or else the oldest."""
        typed = [it for it in self._waiting if it.said.meaning == "prompt"]
        named = [it for it in self._waiting if it.said == said]
        if found := next(iter(named if said else typed or self._waiting), None):
            self._waiting.remove(found)
        return found

    def is_repeat(self, said: UserText, *, begins_turn: bool) -> bool:
        """Note that a record of its own delivers a message, and return whether it was shown."""
        if begins_turn and said.meaning in ("prompt", "command"):
            # Several that were waiting can be joined into one prompt.
            self._waiting = [it for it in self._waiting if it.said.text not in said.text]
            self._shown = [it for it in self._shown if it.meaning != "prompt"]
            return False
        if said in self._shown:
            self._shown.remove(said)
            return True
        for queued in self._waiting:
            if queued.said == said and not queued.is_shown:
                queued.is_shown = True
                break
        return False
