"""A session's tree, followed only as far as it takes to tell which turns still stand."""

from typing import NamedTuple


class Move(NamedTuple):
    """A step to another place in the tree."""

    undone: int
    # The undone turns that stand again, each by how many turns have begun since it.
    restored: list[int]


class Tree:
    """Knows the turn of each entry. Turns are numbered from 1, and 0 is what precedes them all."""

    def __init__(self) -> None:
        self.leaf: str | None = None
        self.turn = 0
        self.turn_of: dict[str | None, int] = {None: 0}
        # By turn, the one that it follows.
        self._before = [0]

    def begin_turn(self) -> None:
        self._before.append(self.turn)
        self.turn = len(self._before) - 1

    def move_to(self, entry_id: str | None) -> Move | None:
        """Go on from an earlier entry. None if it is not known, as when its line is damaged."""
        if (target := self.turn_of.get(entry_id)) is None:
            return None
        left, self.turn = self.turn, target
        undone, restored = 0, []
        while left != target:  # Up both branches, to where they part.
            if left > target:
                undone, left = undone + 1, self._before[left]
            else:
                restored.append(len(self._before) - 1 - target)
                target = self._before[target]
        return Move(undone, restored)
