"""The diffs of an edit: first from its arguments, and then with line numbers from its result."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from traceviz.agents.copilot.wire import fields, string
from traceviz.agents.patches import diff_of_unified, diffs_of_patch
from traceviz.model.changes import Diff

_FILE_HEADER = re.compile(r"^diff --git (.*)\n", re.MULTILINE)


def asked_diffs(arguments: Any) -> list[Diff]:
    """Return the changes that an editing tool was asked to make."""
    given = fields(arguments)
    if patch := string(arguments) or string(given.get("input")) or string(given.get("patch")):
        return diffs_of_patch(patch)
    if not (path := string(given.get("path"))):
        return []
    if "file_text" in given:
        return [Diff(path, None, string(given["file_text"]))]
    old, new = string(given.get("old_str")), string(given.get("new_str"))
    return [Diff(path, old, new)] if old or new else []


def recorded_diffs(asked: Sequence[Diff], unified: str) -> list[Diff]:
    """Return the asked diffs, each with the hunks that the result's unified diff has for its file.

    The paths stay as they were asked, since the diff's headers drop the leading slash.
    """
    _, *parts = _FILE_HEADER.split(unified)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    diffs = []
    for diff in asked:
        ending = "/" + diff.path.replace("\\", "/").lstrip("/")
        own = [text for head, text in sections.items() if head.replace("\\", "/").endswith(ending)]
        if len(own) == 1 and diff.old_text is not None and diff.new_text is not None:
            # Copilot counts the nothing after a file's last newline as one more line.
            recorded = diff_of_unified(diff.path, own[0].rstrip("\n").removesuffix("\n "))
            diff = replace(recorded, old_path=diff.old_path) if recorded.hunks else diff
        diffs.append(diff)
    return diffs
