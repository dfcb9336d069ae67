"""Strips a run of its text, for `export --shape-only`."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from traceviz.agents.tool_inputs import command_of, path_of
from traceviz.model import updates as u
from traceviz.run import Run

LEFT_OUT = "[left out]"

_PROGRAM = re.compile(
    r"""[\s(]*(?:cd +(?:"[^"]*"|'[^']*'|[^\s;&])+ *(?:&&|;)\s*)?"""
    r"""(?:\w+=(?:"[^"]*"|'[^']*'|[^\s"'$`\\])*\s+)*([\w./+~-]{1,80})(?![^\s;&|)])"""
)
_SLASH_COMMAND = re.compile(r"/[\w:-]{1,40}(?!\S)|!")
# These hold only figures, ids and folders.
_WORDLESS = (
    *(u.TurnStarted, u.AttemptStarted, u.SessionStarted, u.ProcessExited),
    *(u.Spent, u.Context, u.Wait, u.Undo),
)


class ShapeOnly:
    """Builds each update anew from the fields that may stay, so a new field is left out."""

    def __init__(self, run: Run) -> None:
        calls = run.timeline.calls.all
        # A tool with no name or kind goes by the first word of its title.
        self._unnamed = {(it.session, it.key) for it in calls if not (it.name or it.tool_kind)}
        # A plan that is told again is the same event, so steps that differed must still differ.
        self._steps: dict[str, int] = {}

    def edit(self, updates: Iterable[u.Update]) -> Iterable[u.Update]:
        return filter(None, map(self._without_text, updates))

    def _without_text(self, update: u.Update) -> u.Update | None:
        at = update.start, update.stop, update.time, update.session
        match update:
            case u.Text(role=role, message_id=key, until=until, parent=parent, whole=whole):
                marks = whole, update.origin, None, update.more_follows
                return u.Text(*at, role, key, [f"{LEFT_OUT} "], until, parent, (), *marks)
            case u.Call():
                return self._call(at, update)
            case u.Notice():
                return self._notice(update)
            case u.TurnEnded():
                return u.TurnEnded(*at, update.outcome, update.stop_reason, "", update.duration_ms)
            case u.Info():
                return u.Info(*at, agent=update.agent, model=update.model, project=update.project)
            case u.Runtime():
                return u.Runtime(*at, update.label, None, update.parent)
            case u.Unknown():
                return u.Unknown(*at, update.label, {"type": update.label})
        return update if isinstance(update, _WORDLESS) else None

    def _call(self, at: u.At, call: u.Call) -> u.Call:
        is_unnamed = (call.session, call.call_id) in self._unnamed
        return u.Call(
            *at,
            call.call_id,
            call.opens,
            call.status,
            call.title.partition(" ")[0] if call.title and is_unnamed else None,
            call.kind,
            call.name,
            _input(call.input),
            parent=call.parent,
            paths=list(dict.fromkeys(diff.path for diff in call.diffs)) or call.paths,
            exit_code=call.exit_code,
            refused=call.refused,
            spawns=call.spawns,
            background=call.background,
            late=call.late,
            step=call.step,
        )

    def _notice(self, notice: u.Notice) -> u.Notice:
        text = notice.text and LEFT_OUT
        if notice.sort == "command" and (command := _SLASH_COMMAND.match(notice.text or "")):
            text = command[0]
        elif notice.sort == "compaction" or (notice.key or "").startswith("left out "):
            text = notice.text
        steps = [u.Step(self._numbered(step.content), step.status) for step in notice.steps]
        detail = self._numbered(notice.detail) if notice.sort == "plan" and notice.detail else None
        return replace(notice, text=text, steps=steps, detail=detail)

    def _numbered(self, step: str) -> str:
        return f"Step {self._steps.setdefault(step, len(self._steps) + 1)}"


def _input(tool_input: Any) -> dict[str, str] | None:
    """Keep only a call's program, without its arguments, and its path."""
    program = _PROGRAM.match((command_of(tool_input) or "")[:4000])
    kept = {"command": program and program[1], "path": path_of(tool_input)}
    return {name: value for name, value in kept.items() if value} or None
