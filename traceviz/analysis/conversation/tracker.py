"""Follows one session's exchanges, and keeps those that may be corrections."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from traceviz.analysis.conversation import language, weights
from traceviz.analysis.conversation.exchanges import Exchange, ExchangeBuilder
from traceviz.analysis.conversation.signs import signs_of
from traceviz.model.events import Event

# From this likelihood on an exchange is taken for a correction, or for a possible one.
LIKELY = 0.55
POSSIBLE = 0.4
# The weights expect several signs in English. Each of these pairs is enough by itself.
_PROOFS = (
    {"refusal", "refusedEdit"},
    {"refusal", "objects"},
    {"interrupt", "rewritesLatest"},
    {"interrupt", "undoes"},
)
# Rework alone is what any follow-up looks like. Without one of these a correction is at most
# possible, and only if it rewrote the very last work.
_OBJECTIONS = {
    *("refusal", "interrupt", "undoes", "checkFails", "reportsFailure", "persists", "expected"),
    *("objects", "doubts", "concedes", "concedesLater", "ownsFault", "ownsFaultInThought"),
}


class Judgement(NamedTuple):
    exchange: Exchange
    before: Exchange
    signs: set[str]
    # That its message corrects the agent, from 0 to 1.
    likelihood: float


class ConversationTracker(ExchangeBuilder):
    def __init__(self) -> None:
        super().__init__()
        self._kept: list[Judgement] = []
        self._before: Exchange | None = None

    def add_message(self, event: Event, text: str) -> None:
        if event.is_typed or event.origin == "generated":
            if self.extend(event, text):
                return
            self._kept += filter(None, [self._judge_current()])
            self._before = self.current
            self.begin(event, text)
        elif event.parent_id is None:
            self.add_words(event, text)

    def corrections(self) -> Iterator[Judgement]:
        """Yield the possible corrections in order. The last may change as its exchange goes on."""
        yield from self._kept
        yield from filter(None, [self._judge_current()])

    def _judge_current(self) -> Judgement | None:
        exchange, before = self.current, self._before
        if exchange is None or before is None or not exchange.message.event.is_typed:
            return None
        signs = signs_of(exchange, before)
        log_odds = weights.BIAS + sum(weights.WEIGHTS.get(sign, 0) for sign in signs)
        likelihood = 1 / (1 + math.exp(-log_odds))
        objections = signs & _OBJECTIONS
        if objections == {"reportsFailure"} and _only_asks_for_more(exchange, signs):
            objections = set()
        if not objections:
            likelihood = min(likelihood, POSSIBLE if "rewritesLatest" in signs else 0)
        elif "assents" not in signs and any(signs >= proof for proof in _PROOFS):
            likelihood = max(likelihood, LIKELY)
        elif "refusal" in signs:
            likelihood = max(likelihood, POSSIBLE)
        return Judgement(exchange, before, signs, likelihood) if likelihood >= POSSIBLE else None


def _only_asks_for_more(exchange: Exchange, signs: set[str]) -> bool:
    """Return whether a message is a new task, such as "Add an error message", with no log in it."""
    return "pasted" not in signs and bool(language.NEW_WORK.match(language.plain(exchange.text)))
