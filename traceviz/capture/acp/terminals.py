"""Writes each terminal's output once, as text, into the call that shows the terminal.

It comes as snapshots from a version 1 client, and as base64 snapshots or chunks from a version 2
agent. It is written in whole lines where it can be, so that the redactor sees a whole secret.
"""

import base64
import codecs

from traceviz.capture.acp.json_values import Json, as_id, as_object, as_text
from traceviz.capture.acp.routing import SessionWriter
from traceviz.limits import MIB

MAX_HELD_CHARS = MIB
MAX_TERMINALS = 1024
BREAK = "\n[output is missing or was replaced here]\n"

_TAIL_CHARS = 1024
_SHORTEST_OVERLAP = 8


class Terminal:
    """One terminal's output, which is held until a call shows it and a line is whole."""

    def __init__(self, terminal_id: str, writer: SessionWriter) -> None:
        self.command = ""
        self._id = terminal_id
        self._writer = writer
        self._call_id = ""
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held: list[str] = []
        self._held_chars = 0
        self._exit: Json | None = None
        self._has_exited = False
        # The length and end of the output so far, to find what is new in a snapshot.
        self._length = 0
        self._tail = ""

    def show_in(self, call_id: str) -> None:
        self._call_id = call_id
        self._write(whole_lines=not self._has_exited)

    def apply(self, update: Json) -> None:
        """Take in a version 2 `terminal_update` or `terminal_output_chunk`."""
        self.command = as_text(update.get("command")) or self.command
        if data := update.get("data"):
            self._append(self._decoder.decode(base64.b64decode(data)))
        if data := as_object(update.get("output")).get("data"):
            self._decoder.reset()
            self.snapshot(self._decoder.decode(base64.b64decode(data)))
        self.exit(update.get("exitStatus"))

    def snapshot(self, text: str, *, truncated: bool = False) -> None:
        if not text:
            return
        start = self._end_of_known(text) if self._length or not truncated else None
        self._append(BREAK + text if start is None else text[start:])
        self._length, self._tail = len(text), text[-_TAIL_CHARS:]

    def exit(self, status: object) -> None:
        if isinstance(status, dict) and not self._has_exited:
            self._has_exited = True
            self._exit = {"exit_code": status.get("exitCode"), "signal": status.get("signal")}
            self._append(self._decoder.decode(b"", final=True))

    def flush(self) -> None:
        """Write all that is held. Output that no call shows gets a row of its own."""
        if self._call_id:
            self._write(whole_lines=False)
        elif self._held or self._exit:
            code = as_object(self._exit).get("exit_code")
            self._exit = None
            self._writer.notice(
                f"Terminal: {self.command or self._id}",
                detail=self._take(whole_lines=False),
                exitCode=code,
                status="failed" if code else None,
            )

    def _end_of_known(self, text: str) -> int | None:
        """Find where new output begins in a snapshot, whose own start may have been cut off."""
        if len(text) >= self._length and text.endswith(self._tail, 0, self._length):
            return self._length
        if (found := text.find(self._tail)) >= 0:
            return found + len(self._tail)
        sizes = range(len(self._tail), _SHORTEST_OVERLAP - 1, -1)
        return next((size for size in sizes if text.startswith(self._tail[-size:])), None)

    def _append(self, text: str) -> None:
        if text:
            self._held.append(text)
            self._held_chars += len(text)
            self._length += len(text)
            self._tail = (self._tail + text)[-_TAIL_CHARS:]
        if self._held_chars > MAX_HELD_CHARS:
            self.flush()
        elif self._call_id and (self._has_exited or "\n" in text):
            self._write(whole_lines=not self._has_exited)

    def _take(self, *, whole_lines: bool) -> str:
        text = "".join(self._held)
        end = text.rfind("\n") + 1 if whole_lines else len(text)
        self._held = [text[end:]] if text[end:] else []
        self._held_chars = len(text) - end
        return text[:end]

    def _write(self, *, whole_lines: bool) -> None:
        meta: Json = {}
        if text := self._take(whole_lines=whole_lines):
            meta["terminal_output"] = {"terminal_id": self._id, "data": text}
        if self._exit:
            meta["terminal_exit"], self._exit = {"terminal_id": self._id, **self._exit}, None
        if meta:
            update = {"sessionUpdate": "tool_call_update", "toolCallId": self._call_id}
            self._writer.update(update | {"_meta": meta})


class TerminalTracker:
    """A session's recent terminals, by id."""

    def __init__(self, writer: SessionWriter) -> None:
        self._writer = writer
        self._known: dict[str, Terminal] = {}

    def named_in(self, fields: Json) -> Terminal:
        key = as_id(fields.get("terminalId"))
        terminal = self._known.pop(key) if key in self._known else Terminal(key, self._writer)
        self._known[key] = terminal
        if len(self._known) > MAX_TERMINALS:
            self._known.pop(next(iter(self._known))).flush()
        return terminal

    def create(self, result: Json, command: str) -> None:
        """Start a terminal. A client may give it the id of one that was released."""
        if earlier := self._known.pop(as_id(result.get("terminalId")), None):
            earlier.flush()
        self.named_in(result).command = command

    def flush(self) -> None:
        for terminal in self._known.values():
            terminal.flush()
