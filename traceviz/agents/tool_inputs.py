"""What a tool's input and output say, by the conventions that agents have in common."""

import re
import shlex
from itertools import chain, islice
from typing import Any, NamedTuple

from traceviz.model.changes import Diff
from traceviz.model.updates import Step

_PATH_KEYS = ("file_path", "notebook_path", "filePath", "absolute_path", "path")
COMMAND_KEYS = ("command", "cmd")
_SUBJECT_KEYS = (
    *COMMAND_KEYS,
    *("pattern", "query", "url"),
    *_PATH_KEYS,
    *("description", "subject", "skill", "prompt", "task", "dir_path"),
)
_STEP_KEYS = ("content", "step", "description")
_FOLDER_KEYS = ("workdir", "cwd", "dir_path")
REPLACEMENT_KEYS = (
    ("old_string", "new_string"),
    ("oldString", "newString"),
    ("oldText", "newText"),
    ("old_str", "new_str"),
)
_REPLACE_ALL_KEYS = ("replace_all", "replaceAll", "allow_multiple")
_CONTENT_KEYS = ("content", "file_text")
_SUBAGENT_KEYS = ("subagent_type", "agent_type", "agent_name", "agent")

# The keys of an edit's texts, each old one before its new one.
EDITED_TEXT_KEYS = (*chain(*REPLACEMENT_KEYS), *_CONTENT_KEYS)
# The keys that say again what a call's diffs, its plan and its questions do.
DIFF_KEYS = (
    *EDITED_TEXT_KEYS,
    *_PATH_KEYS,
    *("edits", "patch", "patchText"),
)
PLAN_KEYS = ("todos", "plan")
QUESTION_KEYS = ("questions", "answers", "question", "options", "choices")
# The keys that explain a call or limit it, and do not change what it does.
INCIDENTAL_KEY = re.compile(
    r"description|justification|instruction|timeout\w*|yield_time_ms|max_output_tokens"
    r"|initial_wait|wait_for_previous|security_risk"
)
# The keys that name something which only one run has.
HANDLE_KEY = re.compile(r"(?:agent|bash|call|cell|process|session|shell|task|terminal)_?[iI]d")

_SHELL_FLAGS = ("-c", "-lc")
_EXIT_CODE = re.compile(r"Exit code (-?\d{1,10})\b")


def subject_of(tool_input: Any) -> str | None:
    """Return what a call is about: its command, pattern or path."""
    if type(tool_input) is str:
        return tool_input
    if (subject := _first(tool_input, _SUBJECT_KEYS)) is None and (steps := steps_of(tool_input)):
        return progress_of(steps)
    if subject is None and (questions := questions_of(tool_input)):
        return " ".join(question.text for question in questions)
    return subject


class Question(NamedTuple):
    text: str
    # The label and the description of each.
    choices: list[tuple[str, str]]


def questions_of(tool_input: Any) -> list[Question]:
    """Return the questions that a tool puts to the user: a list, or one with its choices."""
    listed = _objects(tool_input, "questions")
    if not listed and _first(tool_input, ("question",)) and _choices_of(tool_input):
        listed = [tool_input]
    return [Question(_first(it, ("question", "prompt")) or "", _choices_of(it)) for it in listed]


def _choices_of(asked: dict[str, Any]) -> list[tuple[str, str]]:
    offered = asked.get("options") or asked.get("choices")
    if type(offered) is not list:
        return []
    choices = ({"label": it} if type(it) is str else it for it in offered)
    return [
        (str(it.get("label") or ""), str(it.get("description") or ""))
        for it in choices
        if type(it) is dict
    ]


def _objects(holder: Any, key: str) -> list[dict[str, Any]]:
    items = holder.get(key) if type(holder) is dict else None
    return [item for item in items if type(item) is dict] if type(items) is list else []


def glimpse_of(tool_input: Any) -> str:
    """Return the first few plain values of an input, for one that has no subject."""
    fields = tool_input.items() if type(tool_input) is dict else ()
    plain = (f"{key}: {str(it)[:80]}" for key, it in fields if type(it) in (str, int, float, bool))
    return ", ".join(islice(plain, 4))


def steps_of(tool_input: Any) -> list[Step]:
    """Return the plan that a planning tool was given."""
    entries = _objects(tool_input, "todos") or _objects(tool_input, "plan")
    return [Step(_first(entry, _STEP_KEYS) or "", str(entry.get("status"))) for entry in entries]


def progress_of(steps: list[Step]) -> str:
    left = [step for step in steps if step.status != "completed"]
    text = f"{len(steps) - len(left)} of {len(steps)} done"
    current = next(
        (step for step in left if step.status == "in_progress"), left[0] if left else None
    )
    return f"{text} · {current.content}" if current else text


def stated_exit_code(output: str) -> int | None:
    """Return a failed command's status, where its output begins by giving it."""
    stated = _EXIT_CODE.match(output)
    return int(stated[1]) if stated else None


def command_of(tool_input: Any) -> str | None:
    return _first(tool_input, COMMAND_KEYS)


def path_of(tool_input: Any) -> str | None:
    return _first(tool_input, _PATH_KEYS)


def folder_of(tool_input: Any) -> str | None:
    """Return where a command was to run, as its input gives it."""
    return _first(tool_input, _FOLDER_KEYS)


def subagent_sort_of(tool_input: Any) -> str | None:
    """Return the name of the sort of subagent that a call starts."""
    return _first(tool_input, _SUBAGENT_KEYS)


def _first(tool_input: Any, keys: tuple[str, ...]) -> str | None:
    if type(tool_input) is dict:
        for key in keys:
            if key in tool_input and (value := tool_input[key]):
                if type(value) is str:
                    return value
                if key in COMMAND_KEYS and type(value) is list:
                    return _command_line([str(word) for word in value])
    return None


def _command_line(words: list[str]) -> str:
    return words[2] if len(words) == 3 and words[1] in _SHELL_FLAGS else shlex.join(words)


def diffs_of(tool_input: Any) -> list[Diff]:
    """Return the changes that an editing tool was asked to make."""
    if (path := path_of(tool_input)) is None:
        return []
    for key in _CONTENT_KEYS:
        if isinstance(content := tool_input.get(key), str):
            return [Diff(path, None, content)]
    edits = tool_input["edits"] if isinstance(tool_input.get("edits"), list) else []
    return [
        Diff(path, edit[old], edit[new])
        for edit in edits or [tool_input]
        for old, new in REPLACEMENT_KEYS
        if isinstance(edit, dict) and type(edit.get(old)) is str and type(edit.get(new)) is str
    ]


class Manner(NamedTuple):
    """How a text is replaced."""

    everywhere: bool = False
    # Whether removing a text also removes a newline that follows it.
    takes_newline: bool = False


def manner_of(tool_input: Any, number: int) -> Manner:
    """Return how one of a call's replacements, by its index, is made."""
    edits = _objects(tool_input, "edits") or [tool_input]
    if number >= len(edits) or type(edit := edits[number]) is not dict:
        return Manner()
    is_several = edit.get("expected_replacements") not in (None, 1)
    everywhere = is_several or any(edit.get(key) is True for key in _REPLACE_ALL_KEYS)
    return Manner(everywhere, edit.get("new_string") == "" and "instruction" not in edit)
