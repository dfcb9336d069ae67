"""What an export keeps under `extra.traceviz`, for which ATIF has no field.

Exported files hold these names, so they are a stored format: add to them, and rename none.
"""

from typing import Any, TypeVar

from msgspec import Struct

from traceviz.agents.atif.fields import Object, object_at
from traceviz.agents.json_lines import Amount, BadLine, Count, Time, convert
from traceviz.model.changes import HunkShape
from traceviz.model.provenance import Provenance
from traceviz.model.updates import Origin, Sort, Status, Step, WaitReason

KEY = "traceviz"


class Marks(Struct, rename="camel", omit_defaults=True):
    """The base of all marks."""


class RunMarks(Marks):
    """On the root."""

    title: str | None = None
    forked_from: str | None = None
    export: Provenance | None = None
    # The size of the context window, if the run recorded one and it never changed.
    context_size: Count | None = None


class TurnStart(Marks):
    time: Time | None = None
    open_ended: bool = False
    undone: bool = False
    cost_usd: Amount | None = None
    workspace: str | None = None


class TurnEnd(Marks):
    outcome: Status = "completed"
    time: Time | None = None
    stop_reason: str | None = None


class NoticeMarks(Marks):
    sort: Sort = "notice"
    status: Status | None = None
    exit_code: int | None = None
    plan: tuple[Step, ...] = ()
    aside: bool = False


class ImageMarks(Marks):
    mime_type: str
    data: str


class StepMarks(Marks):
    """On a step. In an export, turns start and end only where these say so."""

    starts_turn: TurnStart | None = None
    ends_turn: TurnEnd | None = None
    notice: NoticeMarks | None = None
    origin: Origin | None = None
    # Whether an agent step has a message, and that is empty.
    blank: bool = False
    images: tuple[ImageMarks, ...] = ()
    # When its thought ended, and when its message began and ended, if later than the step began.
    thought_end: Time | None = None
    message_time: Time | None = None
    message_end: Time | None = None


class DiffMarks(Marks):
    path: str
    old_text: str | None = None
    new_text: str | None = None
    hunks: tuple[HunkShape, ...] = ()
    old_path: str | None = None
    approximate: bool = False
    versions: tuple[int, int] | None = None


class CallMarks(Marks):
    """On a call."""

    time: Time | None = None
    kind: str | None = None
    title: str | None = None
    paths: tuple[str, ...] = ()
    diffs: tuple[DiffMarks, ...] = ()
    # Whether the input is no object, and stands under `input` in the arguments.
    wrapped: bool = False
    # Whether the tool has no name, so that its kind or title stands in for one.
    unnamed: bool = False
    spawns: bool = False
    waits_for: WaitReason | None = None
    waited_ms: Count = 0
    # Whether it is one of a script's own calls. Those are ATIF steps in the script's `steps`.
    step: bool = False
    steps: tuple[dict[str, Any], ...] = ()


class ResultMarks(Marks):
    """On a call's result."""

    status: Status = "completed"
    time: Time | None = None
    exit_code: int | None = None
    refused: bool = False
    background: bool = False
    images: tuple[ImageMarks, ...] = ()


class RequestMarks(Marks):
    """One of the requests that a step's metrics add up. The counts are those of `Usage`."""

    id: str | None = None
    time: Time | None = None
    model: str | None = None
    input: Count = 0
    output: Count = 0
    cached_read: Count | None = None
    cached_write: Count | None = None
    unsplit: Count = 0
    cached_write_1h: Count = 0
    summed: bool = False


class MetricsMarks(Marks):
    """On a step's metrics."""

    requests: tuple[RequestMarks, ...] = ()


M = TypeVar("M", bound=Marks)


def marks_of(holder: Object, shape: type[M]) -> M | None:
    """Return an object's marks. None if it has none, or none that can be read."""
    if (marks := object_at(holder, "extra").get(KEY)) is None:
        return None
    try:
        return convert(marks, shape)
    except BadLine:
        return None
