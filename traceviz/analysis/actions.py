"""A finished tool call, as the rules see it: what was tried, and how that came out.

Two actions are the same if their tool and input are; a command's trailing `| tail` or `2>&1` does
not count. An action failed if its agent says so, or if its output reports a failure while a pipe,
`;` or `||` hides the exit code. A search that finds nothing has not failed.
"""

import re
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Literal

from msgspec import Struct

from traceviz.agents.tool_inputs import INCIDENTAL_KEY, command_of, folder_of, path_of
from traceviz.model.changes import Diff
from traceviz.model.events import Event, ToolCall
from traceviz.shell import outputs
from traceviz.shell.commands import Check, Command, parse_command
from traceviz.timeline.bodies import Body

Outcome = Literal["ok", "failed", "declined"]
# The statuses of a call that has no result.
OPEN = ("running", "unfinished")

_READ_ONLY_KINDS = ("read", "search", "fetch")
_SCRATCH = re.compile(
    r"(?i)(?:^|[/\\])(?:te?mp|var/folders|\.\w+[/\\](?:[^/\\]+[/\\]){0,2}plan(?:s|\.md))(?:[/\\]|$)"
    r"|mktemp|TMPDIR"
)
_CD = re.compile(r"(?:^|&& |; )cd +[\"']?(\$\([^)]*\)|[^\s\"';&]+)")
_NO_MATCH = re.compile(
    r"\s*(?:Exit code 1|Error|No (?:matches|files|results) found\.?)?\s*", re.IGNORECASE
)


class Action(Struct, eq=False):
    call: ToolCall
    # Equal for calls that try the same thing, and for those that do so to the letter.
    key: int
    exact_key: int
    # `declined` is neither success nor failure: the user refused or cancelled it.
    outcome: Outcome
    # The start and end of the output.
    text: str
    command: Command | None
    check: Check | None
    diffs: Sequence[Diff]
    path: str | None
    # The command line as it was given.
    line: str
    # Set by the repeat tracker, `goal_drift` and `weakened_check`, for the scores.
    is_repeat: bool = False
    on_goal: bool = False
    is_weakened: bool = False
    # Every rule asks for these, so they are worked out once.
    failed: bool = False
    is_edit: bool = False
    _masked: str | None = None

    def __post_init__(self) -> None:
        changes = self.call.changes_files or (self.command is not None and self.command.writes)
        self.failed, self.is_edit = self.outcome == "failed", changes and self.outcome == "ok"

    @property
    def sorts(self) -> tuple[str, ...]:
        """The sorts of check that it passed or failed: `test`, `lint` or `build`."""
        if not (self.command and self.command.lints):
            return (self.check,) if self.check else ()
        if self.check != "test":
            return ("lint",)
        if not self.failed:
            return "lint", "test"
        return ("test",) if outputs.reports_failed_test(self.text) else ("lint",)

    @property
    def file(self) -> str | None:
        """Its path, in the spelling by which paths are compared."""
        return self.path and self.call.file_key(self.path)

    @property
    def masked(self) -> str:
        if self._masked is None:
            self._masked = outputs.masked(self.text)
        return self._masked

    @property
    def is_scratch(self) -> bool:
        """Whether it worked on a temporary file or folder, outside the workspace."""
        moved = self.command and _CD.search(self.command.core)
        place, turn = moved[1] if moved else self.path, self.call.turn
        if not (place and turn and turn.workspace) or place.startswith(turn.workspace):
            return False
        return bool(_SCRATCH.search(place)) and (bool(moved) or PureWindowsPath(place).root != "")

    @property
    def may_change_things(self) -> bool:
        """Whether it could make a failed action come out differently."""
        if self.outcome != "ok" or self.call.tool_kind in _READ_ONLY_KINDS:
            return False
        if self.command is not None:
            return not self.command.only_looks
        return self.call.tool_kind != "think" or bool(self.call.children)

    @property
    def label(self) -> str:
        if self.command is not None:
            return self.command.core
        return f"{self.call.tool} {self.call.relative(self.call.subject)}".strip()


def is_open(event: Event) -> bool:
    """Return whether it is a call whose outcome is not known yet, as in the background."""
    return isinstance(event, ToolCall) and (event.status in OPEN or event.background)


def agent_key(event: Event) -> tuple[str | None, str | None]:
    """Identify the main agent or subagent that an event belongs to."""
    if isinstance(event, ToolCall) and event.step:  # It is its script's agent that took the step.
        return event.session, (event.parent_id or "").rpartition(".")[0] or None
    return event.session, event.parent_id


def action_of(call: ToolCall, body: Body) -> Action:
    text = outputs.ends_of(body.output or "")
    # An editor tool's `command` is a verb, such as `view`, for the path beside it.
    line = command_of(body.data) if call.tool_kind == "execute" or not path_of(body.data) else None
    if line is None and call.tool_kind == "execute" and not body.data:
        line = body.text or None
    command = parse_command(line) if line and not call.changes_files else None
    check = command.check if command else None
    if command and not check and not command.only_looks and outputs.reports_tests(text):
        check = "test"
    if command:
        key, exact_key = hash((command.core, str(folder_of(body.data)))), hash(line)
    else:
        key = exact_key = _key_of(call, body)
    path = next(iter(call.paths), None) or path_of(body.data)
    outcome = _outcome(call, command, check, text)
    return Action(call, key, exact_key, outcome, text, command, check, body.diffs, path, line or "")


def _key_of(call: ToolCall, body: Body) -> int:
    given = body.data
    if isinstance(given, dict):
        kept = (key for key in given if not INCIDENTAL_KEY.fullmatch(key))
        given = tuple(sorted((key, str(given[key])) for key in kept))
    if not given:
        given = body.text, tuple(call.paths)
    diffs = tuple((it.path, it.old_text, it.new_text, it.hunks, it.old_path) for it in body.diffs)
    return hash((call.tool, given if isinstance(given, tuple) else str(given), diffs))


def _outcome(call: ToolCall, command: Command | None, check: Check | None, text: str) -> Outcome:
    was_cancelled = call.turn is not None and call.turn.status == "cancelled" and not text.strip()
    if call.refused or call.status == "cancelled" or (was_cancelled and call.status == "failed"):
        return "declined"
    if call.status == "failed" or call.exit_code:
        is_search = command.searches if command else call.tool_kind == "search"
        found_nothing = is_search and call.exit_code in (None, 1) and _NO_MATCH.fullmatch(text)
        differs = command and command.searches and command.only_looks and call.exit_code == 1
        return "ok" if found_nothing or differs else "failed"
    if command and command.hides_status:
        return "failed" if outputs.shows_failure(text, check) else "ok"
    return "failed" if check and call.exit_code is None and outputs.reports_failure(text) else "ok"
