"""What a line means, whichever agent wrote it.

A decoder turns lines into these, and nothing downstream knows which decoder that was. The
timeline keeps little of an update's content: it is decoded again, by a `rereading` decoder, when an
event's body is asked for. So content may depend only on the event's own lines; a decoder's
other state may decide where an update goes, or that a line has none.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from traceviz.model.changes import Diff
from traceviz.model.provenance import Provenance
from traceviz.model.requests import Usage

Role = Literal["user", "agent", "thought"]
Status = Literal["running", "completed", "failed", "cancelled", "interrupted", "unfinished"]
# How a user's message came, unless as a prompt: typed during a turn, typed into a refusal, given
# in answer to a question, or written by the agent's program in the user's name.
Origin = Literal["queued", "refusal", "answer", "generated"]
WaitReason = Literal["question", "plan", "permission"]
Sort = Literal[
    "plan",
    "permission",
    "hook",
    "compaction",
    "checkpoint",
    "command",
    "subagent",
    "notice",
    "loss",
]
# The label of a runtime line which says only that a call is still going, with nothing to show.
HEARTBEAT = "heartbeat"
# The label of one which says that something else has changed the file at its content's `path`.
OUTSIDE_EDIT = "edited_text_file"


class Image(Struct, frozen=True, gc=False):
    mime_type: str
    base64: str


class Step(Struct, frozen=True, gc=False):
    """One entry of a plan."""

    content: str = ""
    status: str = "pending"


class Update(Struct, gc=False):
    """The base of all updates. `start` and `stop` are the byte positions of its lines."""

    start: int
    stop: int
    time: datetime | None
    session: str | None


At = tuple[int, int, datetime | None, str | None]  # The fields that every update begins with.


class Text(Update):
    """Consecutive chunks of one message, the last of which arrived at `until`."""

    role: Role
    message_id: str | None
    parts: list[str]
    until: datetime | None
    parent: str | None = None
    images: Sequence[Image] = ()
    whole: bool = False
    origin: Origin | None = None
    # The position of an earlier line that holds its text, where this one only delivers it.
    text_span: tuple[int, int] | None = None
    # Whether it is known not to be the agent's last word.
    more_follows: bool = False


class Call(Update):
    """The start of a tool call, or news of it. A field that is None stays as it was."""

    call_id: str
    opens: bool = False
    status: Status | None = None
    title: str | None = None
    kind: str | None = None
    name: str | None = None
    input: Any = None
    output: str | None = None
    parent: str | None = None
    paths: Sequence[str] = ()
    diffs: Sequence[Diff] = ()
    images: Sequence[Image] = ()
    # Other forms of the output: appended to, written for display, and structured.
    terminal: str | None = None
    display: str | None = None
    result: Any = None
    exit_code: int | None = None
    refused: bool = False
    # Whether it starts a subagent.
    spawns: bool = False
    # Whether its work goes on after this result, until a `late` one, which opens no call.
    background: bool = False
    late: bool = False
    # Whether it is a step of its parent, as a script's command is. Stats count only the parent.
    step: bool = False
    # The whole text that its one file had before it. A trace does not store this.
    original: str | None = None
    # Whether an export changed the text that it edits, which may have left no placeholder.
    redacted: bool = False


class Notice(Update):
    """A row that is neither message nor call.

    One with a `key` updates the last with that key, unless it `begins` a new one. An `aside`
    comes from outside the file's order, and is put under the turn in whose time it falls.
    """

    sort: Sort
    text: str | None
    key: str | None = None
    status: Status | None = None
    detail: str | None = None
    appends: bool = False
    steps: Sequence[Step] = ()
    exit_code: int | None = None
    parent: str | None = None
    begins: bool = False
    aside: bool = False


class Wait(Update):
    """A call begins to wait for a person or, with no `reason`, has stopped waiting.

    With no `call_id`, it is the latest open call of that `tool`. A wait that is over ended
    `ran_ms` before this line.
    """

    call_id: str | None
    reason: WaitReason | None = None
    tool: str | None = None
    ran_ms: int = 0


class Undo(Update):
    """The user went back, so that the latest turns are no longer part of the conversation."""

    turns: int
    # Undone turns that are part of it again, each by how many turns have begun since it.
    restored: Sequence[int] = ()


class TurnStarted(Update):
    """A turn's start. An `open_ended` one may get no end, and its agent may work again."""

    open_ended: bool = False
    workspace: str | None = None
    undone: bool = False


class TurnEnded(Update):
    outcome: Status
    stop_reason: str | None = None
    text: str = ""
    # Where the agent gives it, and the lines have no times.
    duration_ms: int | None = None


class AttemptStarted(Update):
    workspace: str | None


class SessionStarted(Update):
    workspace: str | None


class ProcessExited(Update):
    """The agent's process ended. With no session, it is not known whose it was."""


class Spent(Update):
    """Tokens to add. Of those that share a `request_id`, only the highest counts."""

    usage: Usage
    request_id: str | None = None
    parent: str | None = None
    model: str | None = None
    # Whether they may be the tokens of several requests, so that the size of none is known.
    summed: bool = False
    # Whether the cost that its session records leaves them out, so that they need an estimate.
    lacks_cost: bool = False


class Context(Update):
    """How full the context window is, and what the session has cost so far."""

    used: int | None
    size: int | None
    cost: float | None = None
    currency: str | None = None


class Info(Update):
    """Facts about the whole trace. A field that is None stays as it was."""

    issue_id: str | None = None
    identifier: str | None = None
    title: str | None = None
    session_title: str | None = None
    url: str | None = None
    agent: str | None = None
    model: str | None = None
    project: str | None = None
    branch: str | None = None
    # The id of the session that this one was forked or continued from.
    forked_from: str | None = None
    export: Provenance | None = None
    # A sentence on the files that the run names as its parts, and that could not be read.
    missing_files: str | None = None


class Runtime(Update):
    """A line that is no part of the story, such as the agent's stderr."""

    label: str
    content: Any
    parent: str | None = None


class Unknown(Update):
    label: str
    raw: Any


class Unreadable(Update):
    cause: str
