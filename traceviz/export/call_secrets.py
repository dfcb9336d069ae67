"""Learns the secrets that a run's calls gave back, going by what each call asked for."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from traceviz.agents.tool_inputs import command_of, path_of
from traceviz.model.events import ToolCall
from traceviz.model.updates import Call, Notice, Update
from traceviz.redaction.outputs import Reveals, secrets_in, what_file_reveals
from traceviz.shell.secret_commands import what_command_reveals
from traceviz.timeline.bodies import Body

_OUTPUT_KEYS = ("stdout", "output", "aggregated_output", "formatted_output", "content", "text")
_SECRET_TOOL = re.compile(r"(?i)(?:get|read|access|reveal)[_-]?(?:secret|password)(?:[_-]?value)?$")


@dataclass(slots=True)
class _Revealing:
    reveals: Reveals
    asked: str
    streamed: list[str] = field(default_factory=list)


class CallSecrets:
    """Listens to a run's updates, and gives `found` each secret in an output."""

    def __init__(self, found: Callable[[str], None]) -> None:
        self._found = found
        self._calls: dict[str | None, _Revealing] = {}

    def listen(self, updates: Iterable[Update]) -> None:
        for update in updates:
            if type(update) is Call:
                self._take_call(update)
            elif type(update) is Notice and update.sort == "command":
                if asked := (update.text or "").lstrip("!$ "):
                    self._note(update.key, what_command_reveals(asked), asked, is_new=True)
                if update.detail and (known := self._calls.get(update.key)):
                    self._judge(known, update.detail)

    def take_whole(self, event: ToolCall, body: Body) -> None:
        """Judge a call from its event, for a reader that does not see the updates."""
        call = Call(0, 0, None, None, event.key or "", opens=True, title=event.title)
        call.kind, call.name, call.paths = event.tool_kind, event.name, event.paths
        call.input, call.output = body.data, body.output
        self._take_call(call)

    def finish(self) -> None:
        """Judge what was streamed by the calls that have not ended."""
        for known in self._calls.values():
            self._judge(known, "".join(known.streamed))

    def _take_call(self, call: Call) -> None:
        if call.opens or call.input or call.paths or call.title:
            self._note(call.call_id, *_what_call_reveals(call), is_new=call.opens)
        if (known := self._calls.get(call.call_id)) is None:
            return
        if call.terminal:
            known.streamed.append(call.terminal)
        texts = [call.output, call.display]
        if call.status not in (None, "running"):
            texts.append("".join(known.streamed))
        if isinstance(call.result, dict):
            texts += [call.result.get(key) for key in _OUTPUT_KEYS]
        if call.result and not any(texts):
            texts.append(json.dumps(call.result, default=str))
        for text in texts:
            if isinstance(text, str):
                self._judge(known, text)

    def _note(self, key: str | None, reveals: Reveals, asked: str, *, is_new: bool) -> None:
        if is_new and (earlier := self._calls.pop(key, None)):
            self._judge(earlier, "".join(earlier.streamed))
        if reveals:
            self._calls.setdefault(key, _Revealing(reveals, asked))

    def _judge(self, call: _Revealing, output: str) -> None:
        for secret in sorted(secrets_in(output, call.reveals)):
            # What the command itself says, such as a secret's name, is only repeated.
            if secret not in call.asked:
                self._found(secret)


def _what_call_reveals(call: Call) -> tuple[Reveals, str]:
    """Return how much of the call's output is secret, and its command or path."""
    command = call.input if isinstance(call.input, str) else command_of(call.input)
    if command is None and call.kind == "execute":
        command = (call.title or "").strip("`")
    if command and (reveals := what_command_reveals(command)):
        return reveals, command
    if call.name and _SECRET_TOOL.search(call.name[-80:]):
        return Reveals.ALL, str(call.input)
    if command or call.diffs or call.kind not in (None, "read", "search", "other"):
        return Reveals.NOTHING, ""
    path = path_of(call.input) or next(iter(call.paths), "")
    return what_file_reveals(path) if path else Reveals.NOTHING, path
