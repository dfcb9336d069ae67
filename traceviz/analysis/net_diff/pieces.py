"""Turns a recorded diff into hunks that can be applied."""

from collections.abc import Iterator, Sequence

from traceviz.agents.line_diff import lines_with_ends, signs_between, spans_of
from traceviz.agents.tool_inputs import Manner
from traceviz.analysis.net_diff.stretch import Piece
from traceviz.model.changes import Diff


def recorded_pieces(diff: Diff) -> list[Piece] | None:
    """Return a diff's own hunks, or None if a redaction has changed the number of its lines."""
    old, new = lines_with_ends(diff.old_text or ""), lines_with_ends(diff.new_text or "")
    pieces, old_at, new_at, gained = [], 0, 0, 0
    for hunk in diff.hunks:
        olds, news = (len(hunk.signs) - hunk.signs.count(sign) for sign in "+-")
        at = None
        if hunk.old_start is not None and hunk.new_start is not None:
            # Programs differ on the number of an empty side.
            at = max(0, (hunk.old_start + gained if olds else hunk.new_start) - 1)
        pieces.append(
            Piece(hunk.signs, old[old_at : old_at + olds], new[new_at : new_at + news], at)
        )
        # An elision follows each but the last.
        old_at, new_at, gained = old_at + olds + 1, new_at + news + 1, gained + news - olds
    return pieces if (old_at - 1, new_at - 1) == (len(old), len(new)) else None


def pieces_between(old: Sequence[str], new: Sequence[str], at: int = 0) -> Iterator[Piece]:
    """Yield the hunks between two runs of lines, which begin at index `at` of the file."""
    for signs, old_at, new_at in spans_of(signs_between(old, new)):
        olds, news = (len(signs) - signs.count(sign) for sign in "+-")
        sides = list(old[old_at : old_at + olds]), list(new[new_at : new_at + news])
        yield Piece(signs, *sides, at + new_at)


def loose_piece(old_text: str, new_text: str) -> Piece:
    """Return a replacement as a hunk with no place, taking its ends for the ends of lines."""
    old, new = (
        lines_with_ends(text and text.removesuffix("\n") + "\n") for text in (old_text, new_text)
    )
    return Piece(signs_between(old, new), old, new)


def replacing(text: str, old: str, new: str, manner: Manner) -> list[Piece] | None:
    """Return the hunks that replace a fragment of a text, or None if its place cannot be told."""
    if "\r\n" in text and "\r" not in old + new and text.count("\r\n") == text.count("\n"):
        old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
    if manner.takes_newline and not old.endswith("\n"):
        old = next((old + end for end in ("\n", "\r\n") if old + end in text), old)
    first, last = text.find(old), text.rfind(old)
    if not old or first < 0 or (first != last and not manner.everywhere):
        return None
    start = text.rfind("\n", 0, first) + 1
    stop = text.find("\n", last + len(old)) + 1 or len(text)
    sides = lines_with_ends(text[start:stop]), lines_with_ends(text[start:stop].replace(old, new))
    return list(pieces_between(*sides, text.count("\n", 0, start)))


def placed(lines: list[str], pieces: list[Piece]) -> list[Piece] | None:
    """Give hunks with no numbers their places in a whole file, if each has just one."""
    text, found, position, gained = "\n" + "".join(lines), [], 0, 0
    for piece in pieces:
        wanted = "\n" + "".join(piece.old)
        start = text.find(wanted, position) if piece.old else len(text) - 1
        # One that changes nothing only says where to look for the next.
        is_ambiguous = piece.signs.strip() and text.find(wanted, start + 1) >= 0
        if start < 0 or is_ambiguous or not text.startswith(wanted, start):
            return None
        found.append(piece._replace(at=text.count("\n", 0, start) + gained))
        position, gained = start + len(wanted) - 1, gained + len(piece.new) - len(piece.old)
    return found
