"""Adding the hook to Claude Code's settings, and taking it out. Both can be repeated.

Settings list, for each event, groups of handlers. Only our own handlers are touched, and a group
or an event goes only when ours was the last thing in it.
"""

import shlex
from copy import deepcopy
from pathlib import Path
from typing import Any

from traceviz.agents.claude.hooks.command import is_hook_command
from traceviz.agents.claude.hooks.events import RECORDED_EVENTS
from traceviz.agents.claude.hooks.payloads import Fields
from traceviz.agents.claude.hooks.settings import (
    BadSettings,
    Settings,
    read_settings,
    write_settings,
)

# Well over the wait for a trace's lock, and all that a stalled disk can cost a tool call.
TIMEOUT_SECONDS = 10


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
    """True if the file changed."""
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
    """The `traceviz hook` commands of each event that has any."""
    by_event = {event: _commands(settings, event) for event in settings.get("hooks", {})}
    return {event: commands for event, commands in by_event.items() if commands}


def _commands(settings: Settings, event: str) -> list[str]:
    groups = Fields(settings["hooks"]).parts(event)
    handlers = [handler for group in groups for handler in group.parts("hooks")]
    return [_command_of(handler) for handler in handlers if _is_ours(handler)]


def _without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        if not isinstance(group, dict) or not any(map(_is_ours, Fields(group).parts("hooks"))):
            kept.append(group)
        elif others := [handler for handler in group["hooks"] if not _is_ours(handler)]:
            kept.append(group | {"hooks": others})
    return kept


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and is_hook_command(_command_of(Fields(handler)))


def _command_of(handler: Fields) -> str:
    """A handler with `args` names a program, and one without gives a line for the shell."""
    if isinstance(arguments := handler.get("args"), list):
        return shlex.join([handler.text("command"), *map(str, arguments)])
    return handler.text("command")


def _save(path: Path, before: Settings, after: Settings) -> bool:
    if changed := after != before:
        write_settings(path, after)
    return changed
