"""One row of the timeline, as the index holds it: a short preview, and where its lines are.

An event keeps its index forever. It is inserted when it starts and updated in place.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

from traceviz.model.changes import FileChange
from traceviz.model.requests import Usage
from traceviz.model.times import elapsed_ms
from traceviz.model.updates import Origin, Status, WaitReason

Kind = Literal[
    "message",
    "thought",
    "tool_call",
    "turn_started",
    "turn_completed",
    "turn_failed",
    "notification",
    "unknown",
    "runtime",
]

PREVIEW_CHARS = 240


# An event refers to its parent by number, so events form no cycle and need no collector.
class Event(Struct, eq=False, gc=False):
    """One row of the timeline."""

    kind: Kind
    session: str | None
    time: datetime | None
    # The byte positions of the latest stretch of its lines. Most events have only that one.
    start: int
    stop: int
    # A message's role, a call's tool, a notification's sort, or a line's type.
    name: str | None = None
    preview: str = ""
    # Tells its updates from others on the same lines: a message id, call id or notice key.
    # For the end of a turn, its stop reason.
    key: str | None = None
    status: Status | None = None
    end: datetime | None = None
    turn: "Turn | None" = None
    # Its place among all rows, runtime lines included, in the order that they were read.
    row: int = 0
    index: int = 0
    parent_row: int | None = None
    parent_id: str | None = None
    children: "list[Event] | None" = None
    exit_code: int | None = None
    origin: Origin | None = None
    earlier_spans: list[tuple[int, int]] | None = None
    has_images: bool = False
    # For a top-level event of a slice: its index in the full run.
    source_index: int | None = None

    @property
    def id(self) -> str:
        """The path to it, such as `12.3`. A runtime line has no index, so its position serves."""
        if self.kind == "runtime":
            return f"r{self.start}"
        return str(self.index) if self.parent_id is None else f"{self.parent_id}.{self.index}"

    @property
    def duration_ms(self) -> int | None:
        return elapsed_ms(self.time, self.end)

    @property
    def is_typed(self) -> bool:
        """Whether it is a message that a person wrote. A subagent's task is not."""
        if self.kind != "message" or self.name != "user":
            return False
        return self.origin != "generated" and (self.parent_id is None or self.origin is not None)

    @property
    def is_blank(self) -> bool:
        """Whether it is a reply or a thought with nothing in it, such as two line breaks."""
        is_said = self.kind in ("message", "thought") and self.name != "user"
        return is_said and not self.has_images and self.preview.strip() in ("", "(no content)")

    @property
    def outcome(self) -> Status | None:
        """Its status as a reader should see it."""
        return self.status

    @property
    def spans(self) -> list[tuple[int, int]]:
        return [*(self.earlier_spans or ()), (self.start, self.stop)]

    def relative(self, text: str) -> str:
        """Shorten a path, or a list of them, that lies inside the workspace."""
        workspace = ((self.turn and self.turn.workspace) or "").rstrip("/\\")
        if workspace and text.startswith((f"{workspace}/", f"{workspace}\\")):
            return text[len(workspace) + 1 :].replace(f", {workspace}/", ", ")
        return text

    def file_key(self, path: str) -> str:
        """Return a path in one spelling, whether it was given in full or from the workspace."""
        return self.relative(path).removeprefix("./")

    def add_span(self, start: int, stop: int) -> None:
        if start != self.stop and stop != self.stop:
            self.earlier_spans = self.earlier_spans or []
            self.earlier_spans.append((self.start, self.stop))
            self.start = start
        self.stop = stop


class Turn(Event):
    """A `turn_started` event, which also holds how the turn went."""

    number: int = 0
    usage: Usage | None = None
    # What its tokens come to and how many of them have no price; and what the agent recorded.
    estimated_usd: float | None = None
    unestimated_tokens: int = 0
    recorded_usd: float | None = None
    # The first two again, of only the requests that the recorded cost leaves out.
    unrecorded_usd: float = 0.0
    unrecorded_tokens: int = 0
    session_number: int = 1
    attempt: int = 1
    # Whether another session's turn was open when it began.
    parallel: bool = False
    workspace: str | None = None
    open_ended: bool = False
    # Whether the next turn began before it had ended.
    superseded: bool = False
    # Whether the user later went back to before it.
    undone: bool = False
    # The row of the event that ended it. One that goes on after an end can have several.
    end_row: int | None = None
    # In a slice: its number in the full run.
    source_number: int | None = None

    @property
    def cost_usd(self) -> float | None:
        recorded = self.recorded_usd
        usd = self.estimated_usd if recorded is None else recorded + self.unrecorded_usd
        return usd and round(max(0.0, usd), 8)

    @property
    def cost_is_estimate(self) -> bool:
        if self.recorded_usd is None:
            return self.estimated_usd is not None
        return self.unrecorded_usd > 0

    @property
    def unpriced_tokens(self) -> int:
        return self.unestimated_tokens if self.recorded_usd is None else self.unrecorded_tokens


class ToolCall(Event):
    """A `tool_call` event, which its result and other later news fill in."""

    title: str | None = None
    tool_kind: str | None = None
    # The files that it reads or changes.
    paths: Sequence[str] = ()
    has_diffs: bool = False
    # What it did to them, once it has completed.
    changes: Sequence[FileChange] = ()
    refused: bool = False
    # Whether it starts a subagent.
    spawns: bool = False
    # Whether its output came in pieces.
    streamed: bool = False
    # The call or subagent row that it is nested under.
    parent_key: str | None = None
    # False for a result whose start was never seen.
    opened: bool = False
    # Whether it has returned, and its work goes on with no end reported yet.
    background: bool = False
    # Whether it is a step of its parent, as a script's command is.
    step: bool = False
    # Whether its `paths` are files that its command line changes.
    shell_writes: bool = False
    # For a check whose exit code is another program's: its sort, and whether its output says
    # that it failed.
    hidden_check: str | None = None
    hidden_failure: bool = False
    # Whether a compaction came before its result was written.
    result_lost: bool = False
    # What it now waits for a person to give, and how long it has had to wait before.
    waits_for: WaitReason | None = None
    waited_ms: int = 0

    @property
    def duration_ms(self) -> int | None:
        """The time that it ran, without any recorded wait for a person."""
        whole = elapsed_ms(self.time, self.end)
        return whole and max(0, whole - self.waited_ms)

    @property
    def outcome(self) -> Status | None:
        return "failed" if self.hidden_failure and self.status == "completed" else self.status

    @property
    def tool(self) -> str:
        return self.name or self.tool_kind or (self.title or "").partition(" ")[0] or "unknown"

    @property
    def subject(self) -> str:
        """What the call is about: its command, path or pattern."""
        by_path = self.has_diffs or self.tool_kind in ("read", "edit", "delete", "move")
        return self.preview or (", ".join(self.paths) if by_path else "") or self.title or ""

    @property
    def changes_redacted_value(self) -> bool:
        return any(change.changes_redacted_value for change in self.changes)

    @property
    def changes_files(self) -> bool:
        return self.has_diffs or self.tool_kind in ("edit", "delete", "move")


def spanned_ms(first: Event, last: Event) -> int | None:
    """Return the time from one event's start to another's end, or its start if it has none."""
    return elapsed_ms(first.time, last.end or last.time)


def with_nested(events: Iterable[Event]) -> Iterator[Event]:
    for event in events:
        yield event
        yield from with_nested(event.children or ())
