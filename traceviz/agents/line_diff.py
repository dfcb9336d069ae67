"""Compares two lists of lines, and cuts the result into hunks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

CONTEXT = 3
# The table of one comparison has a bit for each pair of lines. A larger one is split first.
_MAX_PAIRS = 200_000_000
_LINE = re.compile(r".*\n|.+")
_BLOCK = re.compile(r"([-+]*)( *)")
_CHANGED = re.compile(rf"[-+]+(?: {{1,{2 * CONTEXT}}}[-+]+)*")


class Span(NamedTuple):
    """A hunk's signs, and the index of its first line in the old list and in the new."""

    signs: str
    old_at: int
    new_at: int


def lines_with_ends(text: str) -> list[str]:
    """Split a text as git does, at newlines only. Each line keeps its own."""
    lines = text.splitlines(keepends=True)
    # That is the fast way, but it also splits at other characters, such as a form feed.
    is_right = len(lines) == text.count("\n") + (text[-1:] not in ("\n", ""))
    return lines if is_right else _LINE.findall(text)


def signs_between(old: Sequence[str], new: Sequence[str]) -> str:
    """Return a space, `-` or `+` for each line of a shortest diff. A huge one may be longer."""
    return _slid_down(_signs(old, new), old, new)


def _signs(old: Sequence[str], new: Sequence[str]) -> str:
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    signs, old_at, new_at = [" " * start], 0, 0
    for in_old, in_new in _pairs(old, new):
        signs.append("-" * (in_old - old_at) + "+" * (in_new - new_at) + " ")
        old_at, new_at = in_old + 1, in_new + 1
    return "".join([*signs, "-" * (len(old) - old_at), "+" * (len(new) - new_at), " " * end])


def _slid_down(signs: str, old: Sequence[str], new: Sequence[str]) -> str:
    """Move each added or removed block as far down as it can go, so that it ends with its brace."""
    parts, old_at, new_at = [], 0, 0
    for changed, same in _BLOCK.findall(signs):
        removed, added, moved = changed.count("-"), changed.count("+"), 0
        if bool(removed) != bool(added):
            lines, at = (old, old_at) if removed else (new, new_at)
            while moved < len(same) and lines[at + moved] == lines[at + moved + len(changed)]:
                moved += 1
        parts.append(same[:moved] + changed + same[moved:])
        old_at, new_at = old_at + removed + len(same), new_at + added + len(same)
    return "".join(parts)


def spans_of(signs: str) -> Iterator[Span]:
    """Yield the hunks of a diff, each with its lines of context."""
    position = old_at = new_at = 0
    for changed in _CHANGED.finditer(signs):
        start = max(0, changed.start() - CONTEXT)
        old_at += start - position - signs.count("+", position, start)
        new_at += start - position - signs.count("-", position, start)
        position = start
        yield Span(signs[start : changed.end() + CONTEXT], old_at, new_at)


def _shared_start(first: Sequence[str], second: Sequence[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _pairs(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Return the indexes of the lines that stay. One that only one list has is set aside first."""
    shared = set(old).intersection(new)
    in_old, in_new = ([n for n, line in enumerate(it) if line in shared] for it in (old, new))
    old, new = [old[n] for n in in_old], [new[n] for n in in_new]
    if old == new:
        return list(zip(in_old, in_new, strict=True))
    find = _longest_common if len(old) * len(new) <= _MAX_PAIRS else _by_halves
    return [(in_old[a], in_new[b]) for a, b in find(old, new)]


def _by_halves(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Cut both lists at a line near the middle that each has once, or else at their middles."""
    counts, a, b = Counter([*old, *new]), len(old) // 2, len(new) // 2
    if once := [n for n in range(a // 2, a + a // 2) if counts[old[n]] == 2]:
        a = once[len(once) // 2]
        b = new.index(old[a])
    return _pairs(old[:a], new[:b]) + [(a + x, b + y) for x, y in _pairs(old[a:], new[b:])]


def _longest_common(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Find a longest common subsequence, with each row of the usual table held as one integer.

    The lists are taken from their ends, so that the way back pairs each line as early as it can.
    In a row, a clear bit marks an old line at which the length grows.
    """
    places: dict[str, int] = {}
    for bit, line in enumerate(reversed(old)):
        places[line] = places.get(line, 0) | 1 << bit
    rows = [full := (1 << len(old)) - 1]
    for line in reversed(new):
        matched = rows[-1] & places[line]
        rows.append((rows[-1] + matched | rows[-1] - matched) & full)
    pairs, a, b = [], 0, 0
    while a < len(old) and b < len(new):
        if old[a] == new[b]:
            pairs.append((a, b))
            a, b = a + 1, b + 1
        elif rows[len(new) - b] >> (len(old) - a - 1) & 1:
            a += 1
        else:
            b += 1
    return pairs
