"""How full each session's context window got, where the trace reports its size."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from traceviz.analysis import settings
from traceviz.model.diagnosis import Finding, time_of
from traceviz.model.events import Event
from traceviz.model.requests import ContextReading
from traceviz.timeline.rows import Rows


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
        self._peaks: dict[str | None, Peak] = {}

    @property
    def highest(self) -> Peak | None:
        return max(self._peaks.values(), key=lambda peak: peak.share, default=None)

    def add(self, readings: Iterable[ContextReading], rows: Rows) -> None:
        for reading in readings:
            row, used, size = reading.turn_row, reading.used, reading.size
            if row is None or not size or (turn := rows.at(row)) is None:
                continue
            peak = self._peaks.get(turn.session)
            if peak is None or used / size > peak.share:
                was_tight = peak is not None and peak.share >= settings.CONTEXT_LOW
                first_turn = peak.first_turn if peak and was_tight else turn
                self._peaks[turn.session] = Peak(used, size, first_turn, turn)

    def findings(self) -> Iterator[Finding]:
        for peak in self._peaks.values():
            if peak.share >= settings.CONTEXT_LOW:
                yield Finding(
                    kind="context_pressure",
                    severity="warning" if peak.share >= settings.CONTEXT_HIGH else "info",
                    first_event=peak.first_turn.id,
                    last_event=peak.turn.id,
                    timestamp=time_of(peak.turn),
                    time_lost_ms=None,
                    summary=f"The context window grew {peak.share:.0%} full.",
                    evidence=f"{peak.used:,} of {peak.size:,} tokens",
                    suggestion="Split the task, or start a new session with a summary of this one.",
                    session_id=peak.turn.session,
                    subject="context window",
                )
