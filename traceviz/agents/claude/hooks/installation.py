"""Adds the hook to Claude Code's settings file, and removes it. Both can be repeated.

Settings list, for each event, groups of handlers. Only our own handlers are touched, and a group or
an event goes only when ours was the last thing in it. The file is replaced in one step or not at
all, and only if it is understood.
"""

import json
import os
import re
import shlex
import sys
from copy import deepcopy
from itertools import dropwhile
from pathlib import Path, PureWindowsPath
from typing import Any, NoReturn

from traceviz.agents.claude.hooks.entry import parse_options
from traceviz.agents.claude.hooks.events import RECORDED_EVENTS
from traceviz.agents.claude.hooks.payloads import JsonObject
from traceviz.atomic import atomic_write
from traceviz.capture.paths import encode_issue_id
from traceviz.errors import TracevizError

# Well over the wait for a trace's lock, and all that a stalled disk can cost a tool call.
TIMEOUT_SECONDS = 10

Settings = dict[str, Any]

# -E ignores PYTHONPATH and its kin. -P keeps a project's own `json.py` from being imported.
_MODULE = ["-E", "-P", "-m", "traceviz", "hook"]
_NEVER_FAIL = " || exit 0"
_NEVER_FAIL_ON_WINDOWS = "; exit 0"  # Windows PowerShell has no `||`.
# PowerShell takes the curly ones for single quotes too.
_APOSTROPHES = "'\u2018\u2019\u201a\u201b"


def install(path: Path, command: str) -> bool:
    """Make `command` the one traceviz hook of each recorded event. True if the file changed."""
    before = read_settings(path)
    settings = deepcopy(before)
    hooks = settings.setdefault("hooks", {})
    group = {"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]}
    for event in RECORDED_EVENTS:
        groups = hooks.setdefault(event, [])
        if not isinstance(groups, list):
            raise BadSettings(path, f"has a `hooks.{event}` that is not a list")
        if group not in groups or len(_commands(settings, event)) > 1:
            hooks[event] = [*_without_ours(groups), group]
    return _save(path, before, settings)


def uninstall(path: Path) -> bool:
    """Remove every traceviz hook. True if the file changed."""
    before = read_settings(path)
    settings = deepcopy(before)
    for event in installed_commands(before):
        hooks = settings["hooks"]
        hooks[event] = _without_ours(hooks[event])
        if not hooks[event]:
            del hooks[event]
        if not hooks:
            del settings["hooks"]
    return _save(path, before, settings)


def installed_commands(settings: Settings) -> dict[str, list[str]]:
    """Return the `traceviz hook` commands of each event that has any."""
    by_event = {event: _commands(settings, event) for event in settings.get("hooks", {})}
    return {event: commands for event, commands in by_event.items() if commands}


def _commands(settings: Settings, event: str) -> list[str]:
    groups = JsonObject(settings["hooks"]).children(event)
    handlers = [handler for group in groups for handler in group.children("hooks")]
    return [_command_of(handler) for handler in handlers if _is_ours(handler)]


def _without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        if not isinstance(group, dict) or not any(
            map(_is_ours, JsonObject(group).children("hooks"))
        ):
            kept.append(group)
        elif others := [handler for handler in group["hooks"] if not _is_ours(handler)]:
            kept.append(group | {"hooks": others})
    return kept


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and is_hook_command(_command_of(JsonObject(handler)))


def _command_of(handler: JsonObject) -> str:
    """Return a handler's command line. One with `args` names only a program in `command`."""
    if isinstance(arguments := handler.get("args"), list):
        return shlex.join([handler.text("command"), *map(str, arguments)])
    return handler.text("command")


class BadSettings(TracevizError, ValueError):
    """The settings file is not understood, and was left as it was."""

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"{path} {problem}; it was not changed, so correct it and try again")


def settings_path() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser() / "settings.json"


def read_settings(path: Path) -> Settings:
    """Return the settings, whose `hooks`, if any, is an object. A missing file has none."""
    try:
        settings = json.loads(path.read_bytes(), parse_constant=_refuse_constant)
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError) as error:
        raise BadSettings(path, f"is not valid JSON ({error})") from None
    if not isinstance(settings, dict):
        raise BadSettings(path, "does not hold a JSON object")
    if not isinstance(settings.get("hooks", {}), dict):
        raise BadSettings(path, "has a `hooks` that is not an object")
    return settings


def _save(path: Path, before: Settings, settings: Settings) -> bool:
    if settings == before:
        return False
    text = json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
    try:
        Path(os.path.realpath(path)).parent.mkdir(0o700, parents=True, exist_ok=True)
        with atomic_write(path) as file:
            file.write(text.encode(errors="backslashreplace"))
    except OSError as error:
        raise TracevizError(f"cannot write {path}: {error.strerror}") from None
    return True


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def hook_command(trace_dir: Path | None, issue_id: str | None) -> str:
    """Return the shell command that Claude Code is to run.

    It does not depend on PATH, on the working folder or on a project's Python settings, and its
    status is 0 even once traceviz or its interpreter is gone.
    """
    options = []
    if trace_dir is not None:
        options.append(f"--dir={trace_dir.absolute()}")
    if issue_id is not None:
        encode_issue_id(issue_id)  # A bad id is refused now, and not at every tool call.
        options.append(f"--issue={issue_id}")
    if sys.platform == "win32":
        return windows_command(sys.executable, options)
    return shlex.join([sys.executable, *_MODULE, *options]) + _NEVER_FAIL


def windows_command(python: str, options: list[str]) -> str:
    """Return a command that means the same in PowerShell and in Git Bash.

    PowerShell takes a word that starts with a quote for a string, and Bash has no `&` to call one.
    Both run a word that has its quotes inside it: `C:/Program' 'Files/python.exe`.
    """
    words = [PureWindowsPath(python).as_posix(), *_MODULE, *options]
    return " ".join(map(_quote_inside, words)) + _NEVER_FAIL_ON_WINDOWS


def _quote_inside(word: str) -> str:
    def quote(match: re.Match[str]) -> str:
        return f'"{match[0]}"' if match[1] else f"'{match[0]}'"

    return re.sub(rf"([{_APOSTROPHES}]+)|[^\w/:.=+{_APOSTROPHES}-]+", quote, word)


def is_hook_command(command: str) -> bool:
    """Tell whether a command runs `traceviz hook` and nothing else, whoever wrote it."""
    try:
        program, *arguments = _words(
            command.removesuffix(_NEVER_FAIL).removesuffix(_NEVER_FAIL_ON_WINDOWS)
        )
        if PureWindowsPath(program).stem != "traceviz":
            module, *arguments = dropwhile(lambda word: word.startswith("-"), arguments)
            if module != "traceviz" or f"-m {module}" not in command:
                return False
        parse_options(arguments[1:])
    except (ValueError, TracevizError):
        return False
    return arguments[:1] == ["hook"]


def _words(command: str) -> list[str]:
    """Split as `shlex.split` does, but make each shell operator a word of its own."""
    words = shlex.shlex(command, posix=True, punctuation_chars="();<>|&\n")
    words.whitespace, words.whitespace_split = " \t", True
    return list(words)
