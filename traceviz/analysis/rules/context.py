"""Tracks how full each session's context window got, for `context_pressure` and the scores."""

from collections.abc import Iterable
from typing import NamedTuple

from traceviz.model.events import Event
from traceviz.model.requests import ContextReading
from traceviz.timeline.rows import Rows

# The shares of the window from which it is tight, and as good as full.
TIGHT_SHARE = 0.75
FULL_SHARE = 0.9


class Peak(NamedTuple):
    used: int
    size: int
    # The turn in which the window first grew tight, or else the peak's own, and the peak's.
    first_turn: Event
    turn: Event

    @property
    def share(self) -> float:
        return self.used / self.size


class ContextPeaks:
    def __init__(self) -> None:
        self.by_session: dict[str | None, Peak] = {}

    @property
    def highest(self) -> Peak | None:
        return max(self.by_session.values(), key=lambda peak: peak.share, default=None)

    def add(self, readings: Iterable[ContextReading], rows: Rows) -> None:
        for reading in readings:
            row, used, size = reading.turn_row, reading.used, reading.size
            if row is None or not size or (turn := rows.at(row)) is None:
                continue
            peak = self.by_session.get(turn.session)
            if peak is None or used / size > peak.share:
                was_tight = peak is not None and peak.share >= TIGHT_SHARE
                first_turn = peak.first_turn if peak and was_tight else turn
                self.by_session[turn.session] = Peak(used, size, first_turn, turn)
