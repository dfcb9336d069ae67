"""A run of a file's lines, as it was before the edits and as it is now."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from traceviz.agents.line_diff import signs_between, spans_of
from traceviz.analysis.net_diff.records import NetHunk
from traceviz.model.events import Event

# The text of a line that no edit has shown.
UNKNOWN = "\0unknown\0\n"


class Piece(NamedTuple):
    """One hunk of one edit. `at` is the index of its first line once the hunks above it are in."""

    signs: str
    old: list[str]
    new: list[str]
    at: int | None = None


class Line(Struct, eq=False, gc=False):
    """Edits go by their index in the file's list of them."""

    text: str
    added_by: int | None = None
    removed_by: int | None = None


class Stretch:
    """Consecutive lines, of which some may be unknown. An untouched one is in both lists."""

    def __init__(self, start: int | None, texts: Sequence[str] = ()) -> None:
        # The index in the file of its first line, if that is known.
        self.start = start
        self.old = list(map(Line, texts))
        self.new = list(self.old)
        # The texts of `new`, to compare and search at the speed of a list.
        self.texts = list(texts)

    def grow(self, above: int, below: int) -> None:
        """Add unknown lines at the ends."""
        if above > 0:
            self.old[:0] = self.new[:0] = [Line(UNKNOWN) for _ in range(above)]
            self.texts[:0] = [UNKNOWN] * above
            self.start = self.start and max(0, self.start - above)
        if below > 0:
            lines = [Line(UNKNOWN) for _ in range(below)]
            self.old += lines
            self.new += lines
            self.texts += [UNKNOWN] * below

    def agrees(self, at: int, old: Sequence[str]) -> bool:
        known = self.texts[at : at + len(old)]
        return all(ours in (theirs, UNKNOWN) for ours, theirs in zip(known, old, strict=False))

    def apply(self, piece: Piece, at: int, edit: int) -> list[Line]:
        """Put a hunk in at an index, which may lie past either end. Return its lines."""
        self.grow(-at, at + len(piece.old) - len(self.new))
        at = max(0, at)
        stop = at + len(piece.old)
        olds, news = zip(self.new[at:stop], piece.old, strict=True), iter(piece.new)
        lines = []
        for sign in piece.signs:
            if sign == "+":
                lines.append(Line(next(news), edit))
                continue
            line, text = next(olds)
            if line.text is UNKNOWN:
                line.text = text
            if sign == "-":
                line.removed_by = edit
            else:
                lines.append(line)
                next(news)
        self.new[at:stop], self.texts[at:stop] = lines, [line.text for line in lines]
        return lines

    def known_parts(self) -> Iterator["Stretch"]:
        """Yield a stretch for each run of known lines."""
        for _, new_at, old, new in self._known():
            part = Stretch(None if self.start is None else self.start + new_at)
            part.old, part.new, part.texts = old, new, [line.text for line in new]
            yield part

    def hunks(self, edits: Sequence[Event]) -> Iterator[NetHunk]:
        """Compare the lines as they were and as they are."""
        for old_from, new_from, old, new in self._known():
            for signs, old_at, new_at in spans_of(_signs(old, new)):
                starts: tuple[int | None, int | None] = None, None
                if self.start is not None:
                    starts = self.start + old_from + old_at + 1, self.start + new_from + new_at + 1
                lines, direct, nearby = [], set(), set()
                for sign in signs:
                    line = new[new_at] if sign == "+" else old[old_at]
                    lines.append(sign + line.text)
                    direct.add({"+": line.added_by, "-": line.removed_by}.get(sign))
                    nearby |= {line.removed_by, new[new_at].added_by if sign == " " else None}
                    old_at, new_at = old_at + (sign != "+"), new_at + (sign != "-")
                # Among equal lines, the comparison may pick other ones than the edit did.
                made_by = _indexes(direct) or _indexes(nearby) or [-1]
                yield NetHunk(lines, *starts, [edits[index] for index in made_by])

    def _known(self) -> Iterator[tuple[int, int, list[Line], list[Line]]]:
        """Yield each run of known lines: its index in both lists, and its lines in both."""
        gaps = (
            [-1, *(n for n, line in enumerate(lines) if line.text is UNKNOWN), len(lines)]
            for lines in (self.old, self.new)
        )
        for (old_gap, new_gap), (old_stop, new_stop) in pairwise(zip(*gaps, strict=True)):
            old, new = self.old[old_gap + 1 : old_stop], self.new[new_gap + 1 : new_stop]
            if old or new:
                yield old_gap + 1, new_gap + 1, old, new


def _indexes(edits: set[int | None]) -> list[int]:
    return sorted(edit for edit in edits if edit is not None)


def _signs(old: list[Line], new: list[Line]) -> str:
    """Compare lines. An untouched last one stays context, or git would expect the file's end."""
    kept = int(bool(old and new) and old[-1] is new[-1])
    texts = ([line.text for line in lines[: len(lines) - kept]] for lines in (old, new))
    return signs_between(*texts) + " " * kept
