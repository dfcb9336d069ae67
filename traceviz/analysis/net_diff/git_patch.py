"""Writes a file's net diff in git's format."""

import re
from collections.abc import Iterator

from traceviz.analysis.net_diff.records import NetFile, NetHunk
from traceviz.text import CONTROL

NO_NEWLINE = "\\ No newline at end of file\n"
_QUOTED = re.compile(rf'{CONTROL.pattern}|[\t\n"\\\u2028\u2029]')


def patch_of(file: NetFile) -> str:
    old_path = file.old_path or file.path
    old, new = _quoted(f"a/{old_path}"), _quoted(f"b/{file.path}")
    lines = [f"diff --git {old} {new}\n"]
    if file.status == "added":
        old = "/dev/null"
        lines.append("new file mode 100644\n")
    elif file.status == "deleted":
        new = "/dev/null"
        lines.append("deleted file mode 100644\n")
    elif file.status == "moved":
        lines.append(f"rename from {_quoted(old_path)}\nrename to {_quoted(file.path)}\n")
    if file.hunks:
        # A tab tells where a name with a space in it ends.
        old, new = (f"{name}\t" if " " in name else name for name in (old, new))
        lines.append(f"--- {old}\n+++ {new}\n")
    return "".join([*lines, *(line for hunk in file.hunks for line in hunk_lines(hunk))])


def hunk_lines(hunk: NetHunk) -> Iterator[str]:
    """Yield a hunk's header and lines, each with a newline."""
    yield f"{header_of(hunk)}\n"
    for line in hunk.lines:
        yield from (line,) if line.endswith("\n") else (f"{line}\n", NO_NEWLINE)


def header_of(hunk: NetHunk) -> str:
    if hunk.old_start is None or hunk.new_start is None:
        return "@@"
    old, new = (len(hunk.lines) - hunk.count(sign) for sign in "+-")
    return f"@@ -{hunk.old_start - (not old)},{old} +{hunk.new_start - (not new)},{new} @@"


def _quoted(path: str) -> str:
    """Quote a path as git does, if a character of it could end a header or drive a terminal."""
    escaped = _QUOTED.sub(lambda it: "".join(f"\\{byte:03o}" for byte in it[0].encode()), path)
    return path if escaped == path and path == path.strip() else f'"{escaped}"'
