"""Writes tool calls of either version as version 1 updates: a `tool_call`, then replacements."""

from dataclasses import dataclass, field

from traceviz.capture.acp.json_values import BoundedDict, Json, as_id, as_object, as_objects
from traceviz.capture.acp.patches import diff_content
from traceviz.capture.acp.routing import SessionWriter
from traceviz.capture.acp.terminals import TerminalTracker
from traceviz.capture.codec import encode_json
from traceviz.limits import MIB

MAX_CONTENT_BYTES = 16 * MIB

_RECENT_CALLS = 4096
_KEPT_AFTER_END_BYTES = 4096
_CLEARED: Json = {"content": [], "locations": [], "rawInput": {}, "rawOutput": ""}


@dataclass(slots=True)
class _Call:
    refused: bool = False
    # Version 2 can append to the content, which version 1 can only say by repeating it.
    content: list[Json] = field(default_factory=list)
    size: int = 0
    written_size: int = 0
    dropped: int = 0


class CallTracker:
    """Remembers a session's recent calls, and the content that is still to be written."""

    def __init__(self, writer: SessionWriter, terminals: TerminalTracker, version: int) -> None:
        self._writer = writer
        self._terminals = terminals
        self._is_v2 = version >= 2
        self._calls: BoundedDict[str, _Call] = BoundedDict(_RECENT_CALLS)
        self._unwritten: dict[str, _Call] = {}

    def update(self, update: Json) -> None:
        call_id = as_id(update["toolCallId"])
        if self._is_v2 and call_id not in self._calls:
            update = update | {"sessionUpdate": "tool_call"}
        call = self._calls[call_id] = self._calls.get(call_id) or _Call()
        if self._is_v2:
            self._write_content(call_id)
            update = self._translate(call, update)
        if call.refused and update.get("status") == "failed":
            self._writer.note(refused=True)
        self._writer.update(update)
        self._show_terminals(call_id, as_objects(update.get("content")))

    def append(self, chunk: Json) -> None:
        """Add to a call's content. It is rewritten whenever it has doubled, for a linear cost."""
        call_id = as_id(chunk["toolCallId"])
        self.introduce({"toolCallId": call_id})
        call = self._unwritten[call_id] = self._calls[call_id]
        if call.size > MAX_CONTENT_BYTES:
            call.dropped += 1
            return
        items = _content(chunk.get("content"))
        call.content += items
        call.size += len(encode_json(items))
        self._show_terminals(call_id, items)
        if call.size >= 2 * call.written_size:
            self._write_content(call_id)

    def introduce(self, fields: Json) -> None:
        """Start a call if it is new. Some agents first mention one when they ask permission."""
        call_id = as_id(fields.get("toolCallId"))
        if call_id and call_id not in self._calls:
            self.update(fields | {"sessionUpdate": "tool_call"})

    def refuse(self, fields: Json) -> None:
        if call := self._calls.get(as_id(fields.get("toolCallId"))):
            call.refused = True

    def flush(self) -> None:
        for call_id in list(self._unwritten):
            self._write_content(call_id)

    def _translate(self, call: _Call, update: Json) -> Json:
        """Convert to version 1, where a null changes nothing instead of clearing its field."""
        update = {
            key: _CLEARED[key] if value is None else value
            for key, value in update.items()
            if value is not None or key in _CLEARED
        }
        if "content" in update:
            update["content"] = _content(update["content"])
            call.content = list(update["content"])
            call.size = call.written_size = len(encode_json(call.content))
        if update.get("status") == "cancelled":
            update["status"], call.refused = "failed", True
        if update.get("status") in ("completed", "failed") and call.size > _KEPT_AFTER_END_BYTES:
            call.content, call.size, call.written_size = [], 0, 0
        return update

    def _write_content(self, call_id: str) -> None:
        if call := self._unwritten.pop(call_id, None):
            update = {"sessionUpdate": "tool_call_update", "toolCallId": call_id}
            self._writer.update(update | {"content": call.content})
            call.written_size = call.size
            if call.dropped:
                self._writer.dropped(call.dropped)
                call.dropped = 0

    def _show_terminals(self, call_id: str, content: list[Json]) -> None:
        for item in content:
            if item.get("type") == "terminal":
                self._terminals.named_in(item).show_in(call_id)


def call_asked_about(request: Json) -> Json:
    """Return the version 1 `toolCall` of a permission request of either version."""
    subject = as_object(request.get("subject"))
    call = {"title": request.get("title")} if request.get("title") else {}
    if subject.get("type") == "command":
        call |= {"toolCallId": subject.get("toolCallId"), "kind": "execute"}
        call["rawInput"] = {"command": subject.get("command"), "cwd": subject.get("cwd")}
    given = as_object(request.get("toolCall") or subject.get("toolCall"))
    call |= {name: value for name, value in given.items() if value is not None}
    return call | {"content": _content(call["content"])} if "content" in call else call


def _content(items: object) -> list[Json]:
    return [
        part
        for item in as_objects(items)
        for part in (diff_content(item) if "changes" in item or "patch" in item else [item])
    ]
