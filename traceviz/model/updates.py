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


class TurnStarted(Update):
    """A turn's start. An `open_ended` one may get no end, and its agent may work again."""

    open_ended: bool = False
    workspace: str | None = None


class TurnEnded(Update):
    outcome: Status
    stop_reason: str | None = None
    text: str = ""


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
    export: Provenance | None = None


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
