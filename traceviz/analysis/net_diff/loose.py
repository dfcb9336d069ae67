"""Composes the edits of a file whose line numbers are unknown or can no longer be trusted.

Each hunk is put where its lines match those of an earlier one, white space aside. That is a
guess, so such a file is never complete.
"""

from collections.abc import Iterable, Iterator

from traceviz.agents.tool_inputs import Manner
from traceviz.analysis.net_diff.pieces import loose_piece, replacing
from traceviz.analysis.net_diff.stretch import Line, Piece, Stretch

# Fewer characters than this, such as a closing brace, say nothing of where a hunk belongs.
_TELLING_CHARS = 12
# How many of a hunk's rarest lines are looked up, and how many of the latest places of each.
_TRIES = 8


class LooseStretches:
    def __init__(self, stretches: Iterable[Stretch]) -> None:
        self.stretches = list(stretches)
        self._places: dict[str, dict[Line, Stretch]] = {}
        for stretch in self.stretches:
            self._remember(stretch, stretch.new)

    def apply(self, piece: Piece, edit: int) -> None:
        if found := self._best_place(piece):
            stretch, at = found
        else:
            stretch, at = Stretch(piece.at), 0
            self.stretches.append(stretch)
        self._remember(stretch, stretch.apply(piece, at, edit))

    def replace(self, old: str, new: str, manner: Manner, edit: int) -> None:
        """Apply a replacement, which may begin or end inside a line."""
        is_found = False
        for stretch in reversed(self.stretches):
            if old not in (text := "".join(stretch.texts)):
                continue
            for piece in replacing(text, old, new, manner) or ():
                self._remember(stretch, stretch.apply(piece, piece.at or 0, edit))
                is_found = True
            if is_found and not manner.everywhere:
                return
        if not is_found:
            self.apply(loose_piece(old, new), edit)

    def _remember(self, stretch: Stretch, lines: list[Line]) -> None:
        for line in lines:
            self._places.setdefault(_squeezed(line.text), {})[line] = stretch

    def _best_place(self, piece: Piece) -> tuple[Stretch, int] | None:
        """Return the place with the longest overlap, and of those the nearest to its number."""
        keys = list(map(_squeezed, piece.old))
        best, best_rank = None, (0, 0)
        for stretch, at in dict.fromkeys(self._candidates(keys)):
            ours = list(map(_squeezed, stretch.texts[max(0, at) : at + len(keys)]))
            if ours != keys[max(0, -at) :][: len(ours)]:
                continue
            size = sum(map(len, ours))
            apart = abs((stretch.start or 0) + at - piece.at) if piece.at is not None else 0
            is_telling = size >= _TELLING_CHARS or len(ours) == len(keys)
            # The same code can occur twice. Far away, only lines that an edit wrote are followed.
            lines = stretch.new[max(0, at) : at + len(keys)]
            is_likely = apart <= 2 * len(keys) or any(it.added_by is not None for it in lines)
            if is_telling and is_likely and (size, -apart) > best_rank:
                best, best_rank = (stretch, at), (size, -apart)
        return best

    def _candidates(self, keys: list[str]) -> Iterator[tuple[Stretch, int]]:
        known = [
            (index, self._places[key]) for index, key in enumerate(keys) if key in self._places
        ]
        for index, places in sorted(known, key=lambda it: len(it[1]))[:_TRIES]:
            for line, _ in zip(reversed(places), range(_TRIES), strict=False):
                if line.removed_by is None:
                    yield places[line], places[line].new.index(line) - index


def _squeezed(line: str) -> str:
    return "".join(line.split())
