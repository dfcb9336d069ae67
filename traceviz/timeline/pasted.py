"""Tells what was pasted into a prompt, such as a diff, a log or code, from what was written."""

import re
from collections.abc import Sequence

_LIST_ITEM = re.compile(r"\s*(?:-(?!   )|[*•]|\d{1,9}[.)]) ")
_FENCE = re.compile(r" {0,3}(?:```|~~~)")
_DIFF_HEAD = re.compile(r"diff --git |@@ .*@@|--- (?:a/|/dev/null)|\+\+\+ \S")
_MACHINE_LINE = re.compile(
    r"[$%❯➜>] |>>> |#!|#(?:include|define) |[{}\[\]]\s*$|\[?\{\"|</?[A-Za-z!?][^>]*>\s*(?:<|$)"
    r"|\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d|\[?\d\d:\d\d:\d\d|\[?(?:DEBUG|INFO|WARN|WARNING|ERROR)\b"
    r"|Traceback \(|--- FAIL|=== RUN|FAIL(?:ED)?\s|[\w./-]+\.\w+:\d+:|commit [0-9a-f]{40}"
    r"|import [\w.]+$|from [\w.]+ import |(?:def|func|fn|function) \w*\(|[\w.]+ :?= \S"
    r"|[│├└┌╭╰⎿⏺]|[-=_*]{3,}\s*$"
)
# Columns lined up with spaces or tabs, or a line that ends as code does.
_LAID_OUT = re.compile(r"[^\s.?!](?: {3,}|\t)\S|(?:\{|\);)\s*$")
_SENTENCE = re.compile(r"(?!(?:if|elif|for|while|with|class|try|case) )[^\W\d][^(){}=]* [^(){}=]*$")


def pasted_blocks(lines: Sequence[str]) -> dict[int, int]:
    """Return the line at which each pasted block starts, and the one before which it ends.

    It is a guess from the lines' shape. A block that is missed still keeps its characters.
    """
    blocks: dict[int, int] = {}
    previous = None  # The start of a block that only blank lines have followed.
    for first, stop in _paragraphs(lines):
        follows_diff = previous is not None and is_diff(lines[previous : previous + 40])
        goes_on = follows_diff and all(line[0] in "+- " for line in lines[first:stop])
        start = first if goes_on and lines[first][:2] != "- " else _start_in(lines, first, stop)
        if start is None:
            previous = None
            continue
        previous = previous if previous is not None and start == first else start
        blocks[previous] = stop
        if stop < len(lines) and lines[stop].strip():
            previous = None
    return blocks


def is_diff(lines: Sequence[str]) -> bool:
    signs = {line[:1] for line in lines if not line.startswith(("--", "++"))}
    return {"+", "-"} <= signs or any(map(_DIFF_HEAD.match, lines))


def _paragraphs(lines: Sequence[str]) -> list[tuple[int, int]]:
    """Return the stretches between blank lines. A fenced block is one of no lines."""
    found, first, fence = [], 0, ""
    for number, line in enumerate([*lines, ""]):
        if fence:
            fence = "" if line.strip().startswith(fence) else fence
        elif opening := _FENCE.match(line):
            fence = opening[0].strip()
            found += [(first, number)] * (first < number) + [(number, number)]
        elif line.strip():
            continue
        elif first < number:
            found.append((first, number))
        first = number + 1
    return found


def _start_in(lines: Sequence[str], first: int, stop: int) -> int | None:
    """Return where a paragraph stops being prose, a list or a table."""
    has_diff, in_list = is_diff(lines[first:stop]), _continues_list(lines, first)
    for number in range(first, stop):
        line, following = lines[number], lines[number + 1] if number + 1 < stop else ""
        if has_diff and (line[0] in "+- " or _DIFF_HEAD.match(line)):
            return number
        in_list = in_list or bool(_LIST_ITEM.match(line))
        if (in_list and (line[0].isspace() or _LIST_ITEM.match(line))) or line[0] == "|":
            continue
        leads_indented = following[:1].isspace() and not _LIST_ITEM.match(following)
        if (
            line.startswith(("  ", "\t"))
            or _MACHINE_LINE.match(line)
            or _LAID_OUT.search(line)
            or (leads_indented and not _SENTENCE.match(line[:400]))
            or (line.startswith("# ") and _MACHINE_LINE.match(following))
        ):
            return number
    return None


def _continues_list(lines: Sequence[str], first: int) -> bool:
    """Return whether an indented paragraph belongs to a list item shortly before it."""
    for line in reversed(lines[max(0, first - 20) : first + 1]):
        if _LIST_ITEM.match(line) or line[:1].strip():
            return bool(_LIST_ITEM.match(line))
    return False
