"""Converts a version 2 diff, which is a list of changes and a git patch, to version 1 content."""

import codecs
import re
from collections.abc import Iterator

from traceviz.capture.acp.json_values import Json, as_object, as_objects, as_text

_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@")
_NO_FILE = "/dev/null"


def diff_content(diff: Json) -> list[Json]:
    """Return one diff of old and new text for each hunk, and words for changes with no hunk."""
    changes = as_objects(diff.get("changes"))
    paths = [as_text(change.get("path")) for change in changes]
    patch = as_text(as_object(diff.get("patch")).get("text"))
    hunks = [hunk | {"path": _full_path(hunk["path"], paths)} for hunk in _hunks(patch)]
    shown = {hunk["path"] for hunk in hunks}
    words = []
    for change, path in zip(changes, paths, strict=True):
        origin = f"{change['oldPath']} to " if change.get("oldPath") else ""
        if origin or path not in shown:
            words.append(f"{change.get('operation', 'change')} {origin}{change.get('path')}")
    if patch and not hunks:
        words.append(patch)
    told = {"type": "content", "content": {"type": "text", "text": "\n".join(words)}}
    return [*hunks, told] if words else hunks


def _hunks(patch: str) -> Iterator[Json]:
    # The marker follows the line that it is about, and is not counted among the hunk's lines.
    lines = iter(re.findall(r"(.*\n|.+)(\\ .*\n?)?", patch))
    old_path = new_path = ""
    for line, _ in lines:
        if line.startswith("--- "):
            old_path = _header_path(line)
        elif line.startswith("+++ "):
            new_path = _header_path(line)
        elif header := _HUNK.match(line):
            old, new = _sides(lines, int(header[1] or 1), int(header[2] or 1))
            yield {
                "type": "diff",
                "path": old_path if new_path == _NO_FILE else new_path,
                "oldText": None if old_path == _NO_FILE else old,
                "newText": new,
                "_meta": {"kind": "add" if old_path == _NO_FILE else "update"},
            }


def _sides(lines: Iterator[tuple[str, str]], old_count: int, new_count: int) -> tuple[str, str]:
    """Read a hunk's old and new text by count, since a removed `-- ` line looks like a header."""
    old: list[str] = []
    new: list[str] = []
    for line, lacks_newline in lines:
        text = line[1:].removesuffix("\n") if lacks_newline else line[1:] or "\n"
        if not line.startswith("+"):
            old.append(text)
        if not line.startswith("-"):
            new.append(text)
        if len(old) >= old_count and len(new) >= new_count:
            break
    return "".join(old), "".join(new)


def _header_path(line: str) -> str:
    path = line[len("--- ") :].rstrip("\r\n").partition("\t")[0]
    if not path.startswith('"'):
        return path
    # Git quotes an unusual name as C would, with its UTF-8 bytes in octal.
    unescaped = codecs.decode(path[1:-1].encode(errors="replace"), "unicode_escape")
    return unescaped.encode("latin-1", errors="replace").decode(errors="replace")


def _full_path(name: str, paths: list[str]) -> str:
    """Return the one of the absolute `paths` that a patch means by its relative `name`."""
    if name in paths or (not name and len(paths) == 1):
        return name or paths[0]
    relative = re.sub("^[ab]/", "", name)
    matches = (path for path in paths if f"/{path}".endswith("/" + relative.lstrip("/")))
    return min(matches, key=len, default=relative)
