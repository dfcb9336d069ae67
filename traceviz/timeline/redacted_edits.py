"""Keeps an edit true when its text is redacted, and tells when it changed a redacted value.

Two secrets get the same placeholder, and a private key's lines get one between them, so a plain
redaction turns a change into none. Here each line stays a line, and lines that differed still
differ: the second becomes `[REDACTED:password-2]`. Every reader then counts the edit rightly.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from traceviz.agents.line_diff import signs_between
from traceviz.agents.tool_inputs import EDITED_TEXT_KEYS, REPLACEMENT_KEYS, path_of
from traceviz.model.changes import Diff
from traceviz.timeline.diffs import changed_lines

REDACTED_VALUE_CHANGED = "a redacted value changed"

_OPENING = "[REDACTED"
_PLACEHOLDER = re.compile(r" ?(\[REDACTED(?::[a-z0-9-]{1,40})?\])")
# Stands for a line or a value whose redaction left no placeholder, as a home folder's does.
_UNNAMED = "[REDACTED:value]"


def changes_redacted_value(diff: Diff) -> bool:
    """Return whether an edit has a line in which only what is redacted changed."""
    if not diff.old_text or _OPENING not in (diff.new_text or ""):
        return False
    # Live capture gives both values the same placeholder.
    return diff.old_text == diff.new_text or _differ_only_where_redacted(*changed_lines(diff))


def _differ_only_where_redacted(old: Sequence[str], new: Sequence[str]) -> bool:
    """Return whether a new line is an old one but for its placeholders."""
    added = {it for it in new if _OPENING in it}.difference(old)
    removed = set(old).difference(new) if added else ()
    return not {_PLACEHOLDER.sub("", it) for it in added}.isdisjoint(
        _PLACEHOLDER.sub("", it) for it in removed
    )


class EditKeeper:
    """Mends the edits of one run, which it must be given in order, so that they still compose."""

    def __init__(self) -> None:
        # For each file and redacted line: a number for each line that was redacted to it.
        self._numbers: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)

    def mended(self, line: dict[str, Any], redacted: dict[str, Any]) -> dict[str, Any]:
        """Mend the redacted copy of a trace's line in place, and return it.

        A changed edit is also marked, since a shortened home folder leaves no placeholder.
        """
        is_changed = False
        for (path, was), (_, now) in zip(_edits_in(line), _edits_in(redacted), strict=False):
            for key in EDITED_TEXT_KEYS:
                before, after = was.get(key), now.get(key)
                if type(before) is str and type(after) is str and before != after:
                    now[key], is_changed = self._text(path, before, after), True
            _keep_apart(was, now)
        if is_changed:
            marks = redacted.get("traceviz")
            redacted["traceviz"] = (marks if isinstance(marks, dict) else {}) | {"redacted": True}
        return redacted

    def _text(self, path: str, text: str, redacted: str) -> str:
        before, after = text.split("\n"), redacted.split("\n")
        if len(after) < len(before):
            after = list(_padded(before, after))
        if len(after) != len(before):
            return redacted
        pairs = zip(before, after, strict=True)
        return "\n".join(
            now if now == was else self._numbered(path, was, now) for was, now in pairs
        )

    def _numbered(self, path: str, line: str, redacted: str) -> str:
        numbers = self._numbers[path, redacted]
        number = numbers.setdefault(line, len(numbers) + 1)
        return redacted if number == 1 else _with_number(redacted, number)


def _keep_apart(was: dict[str, Any], now: dict[str, Any]) -> None:
    """Mend an edit from a text that already read as a placeholder, and so was left alone."""
    for old, new in REPLACEMENT_KEYS:
        if type(now.get(new)) is str and now.get(old) == now[new] and was.get(old) != was.get(new):
            before, after = str(was.get(old)).split("\n"), str(was.get(new)).split("\n")
            lines = zip(before, after, now[new].split("\n"), strict=False)
            if len(before) == len(after) == now[new].count("\n") + 1:
                now[new] = "\n".join(it if a == b else _with_number(it, 2) for a, b, it in lines)


def _with_number(line: str, number: int) -> str:
    if not (found := list(_PLACEHOLDER.finditer(line))):
        text = line.removesuffix("\r")
        return _with_number(f"{text} {_UNNAMED}", number) + line[len(text) :]
    end = found[-1].end() - 1
    return f"{line[:end]}-{number}{line[end:]}"


def _padded(before: list[str], after: list[str]) -> Iterator[str]:
    """Yield the redacted lines, with a placeholder for each line that one took with it."""
    lines = iter(after)
    for is_same, group in groupby(signs_between(before, after), " ".__eq__):
        signs = "".join(group)
        own = [next(lines) for _ in range(len(signs) if is_same else signs.count("+"))]
        found = ((n, _PLACEHOLDER.search(it)) for n, it in enumerate(own) if not is_same)
        place, filler = next(((n + 1, it[1]) for n, it in found if it), (len(own), _UNNAMED))
        yield from [*own[:place], *[filler] * (signs.count("-") - len(own)), *own[place:]]


def _edits_in(record: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each object of a line that holds an edit's texts, with the file's path."""
    for key in ("message", "update"):
        record = record.get(key) if isinstance(record, dict) else None
    if not isinstance(record, dict):
        return
    for item in _objects(record.get("content")):
        if item.get("type") == "diff":
            yield str(item.get("path")), item
    given: Any = record.get("rawInput")
    if path := path_of(given):
        yield from ((path, item) for item in (given, *_objects(given.get("edits"))))


def _objects(items: Any) -> list[dict[str, Any]]:
    return [it for it in items if isinstance(it, dict)] if isinstance(items, list) else []
