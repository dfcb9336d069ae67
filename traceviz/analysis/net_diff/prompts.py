"""Finds the prompt behind an edit."""

from bisect import bisect_right
from collections.abc import Sequence

from traceviz.model.events import Event


class Prompts:
    def __init__(self, rows: Sequence[Event]) -> None:
        self._rows = rows
        # The messages in the user's name, but for answers to questions, by their turns' numbers.
        self._by_turn: dict[int, list[Event]] = {}
        for event in rows:
            is_said = event.kind == "message" and event.name == "user" and event.origin != "answer"
            if is_said and event.turn and event.parent_row is None:
                self._by_turn.setdefault(event.turn.number, []).append(event)
        self._numbers = sorted(self._by_turn)

    def opening(self, turn: int) -> Event | None:
        said = self._by_turn.get(turn)
        return said[0] if said else None

    def behind(self, edits: Sequence[Event]) -> list[Event]:
        return list(dict.fromkeys(filter(None, map(self._behind, edits))))

    def _behind(self, edit: Event) -> Event | None:
        """Return the last thing that the user said before an edit, or before its subagent began."""
        while edit.parent_row is not None:
            edit = self._rows[edit.parent_row]
        # A turn can begin with no prompt, as when a background task reports.
        place = bisect_right(self._numbers, edit.turn.number if edit.turn else 0)
        said = self._by_turn[self._numbers[place - 1]] if place else []
        before = [event for event in said if event.row < edit.row]
        return next((it for it in reversed(before) if it.is_typed), said[0] if said else None)
