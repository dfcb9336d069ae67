"""What a tool's input says, by the key names that agents have in common."""

import shlex
from typing import Any

from traceviz.formats.updates import Diff

_PATH_KEYS = ("file_path", "notebook_path", "filePath", "absolute_path", "path")
_COMMAND_KEYS = ("command", "cmd")
_SUBJECT_KEYS = (
    *_COMMAND_KEYS,
    *("pattern", "query", "url"),
    *_PATH_KEYS,
    *("description", "subject", "skill", "prompt"),
)
_SHELL_FLAGS = ("-c", "-lc")


def subject_of(tool_input: Any) -> str | None:
    """The one thing that matters: the command, the pattern, the path."""
    return tool_input if type(tool_input) is str else _first(tool_input, _SUBJECT_KEYS)


def command_of(tool_input: Any) -> str | None:
    return _first(tool_input, _COMMAND_KEYS)


def path_of(tool_input: Any) -> str | None:
    return _first(tool_input, _PATH_KEYS)


def _first(tool_input: Any, keys: tuple[str, ...]) -> str | None:
    if type(tool_input) is dict:
        for key in keys:
            if key in tool_input and (value := tool_input[key]):
                if type(value) is str:
                    return value
                if key in _COMMAND_KEYS and type(value) is list:
                    return _command_line([str(word) for word in value])
    return None


def _command_line(words: list[str]) -> str:
    return words[2] if len(words) == 3 and words[1] in _SHELL_FLAGS else shlex.join(words)


def diffs_of(tool_input: Any) -> list[Diff]:
    """The changes that an editing tool was asked to make."""
    if (path := path_of(tool_input)) is None:
        return []
    if isinstance(content := tool_input.get("content"), str):
        return [Diff(path, None, content)]
    edits = tool_input["edits"] if isinstance(tool_input.get("edits"), list) else [tool_input]
    return [
        Diff(path, edit["old_string"], edit["new_string"])
        for edit in edits
        if isinstance(edit, dict)
        and isinstance(edit.get("old_string"), str)
        and isinstance(edit.get("new_string"), str)
    ]
