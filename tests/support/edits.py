"""Builders of edits as Claude Code records them, with the original file and hunks for display."""

import difflib
import re
from itertools import count

from tests.support import claude

ROOT = "/work/shop"
_ids = count(1)


def called(name, arguments, output="ok", is_error=False, **fields):
    key = f"edit-{next(_ids)}"
    use = claude.assistant(claude.use(key, name, **arguments))
    return [use, claude.outcome(key, output, is_error, **fields)]


def shell(command, is_error=False):
    return called("Bash", {"command": command}, "Exit code 1" * is_error, is_error)


def edit(path, before, old, new, replace_all=False, after=None):
    """With `before` None the result has no details, as a subagent's often has not."""
    path = f"{ROOT}/{path}"
    arguments = {"file_path": path, "old_string": old, "new_string": new}
    arguments["replace_all"] = replace_all
    if before is None:
        return called("Edit", arguments)
    after = before.replace(old, new, -1 if replace_all else 1) if after is None else after
    result = {"filePath": path, "oldString": old, "newString": new, "replaceAll": replace_all}
    return called("Edit", arguments, toolUseResult=result | details(before, after))


def write(path, content, before=None):
    path = path if path.startswith("/") else f"{ROOT}/{path}"
    result = {"type": "create", "filePath": path, "content": content, "structuredPatch": []}
    if before is not None:
        result |= {"type": "update", **details(before, content)}
    return called("Write", {"file_path": path, "content": content}, toolUseResult=result)


def details(before, after):
    old, new = (re.findall(r".*\n|.+", _untabbed(text)) for text in (before, after))
    hunks = []
    for line in list(difflib.unified_diff(old, new))[2:]:
        if starts := re.match(r"@@ -(\d+)\S* \+(\d+)", line):
            hunks.append({"oldStart": int(starts[1]), "newStart": int(starts[2]), "lines": []})
        else:
            unended = [] if line.endswith("\n") else ["\\ No newline at end of file"]
            hunks[-1]["lines"] += [line.removesuffix("\n"), *unended]
    return {"originalFile": before, "structuredPatch": hunks}


def _untabbed(text):
    return re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text)


def session(folder, *steps):
    """Write a transcript. A step is a list of records, or a string for a prompt."""
    records = [] if isinstance(steps[0], str) else [claude.user("Change it")]
    for step in steps:
        records += [claude.user(step)] if isinstance(step, str) else step
    records.append(claude.assistant("Done.", stop="end_turn"))
    return claude.write(folder / f"{claude.SESSION}.jsonl", records)


def numbered(count, end="\n"):
    return "".join(f"\tline {number};{end}" for number in range(count))
