"""The parts of our own exports as updates. Their marks say everything, so nothing is inferred."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from msgspec.structs import astuple

from traceviz.agents.atif.fields import Object, object_at, string, text_of
from traceviz.agents.atif.marks import (
    CallMarks,
    ImageMarks,
    NoticeMarks,
    RequestMarks,
    ResultMarks,
)
from traceviz.agents.json_lines import check_nesting
from traceviz.model.changes import Diff
from traceviz.model.requests import Usage
from traceviz.model.updates import At, Call, Image, Notice, Spent, Update, Wait


def at_time(at: At, time: datetime | None) -> At:
    return at[0], at[1], time, at[3]


def images_of(images: Iterable[ImageMarks]) -> list[Image]:
    return [Image(image.mime_type, image.data) for image in images]


def call_start(
    at: At, key: str, given: Object, marks: CallMarks, parent: str | None
) -> Iterator[Update]:
    at, arguments = at_time(at, marks.time), object_at(given, "arguments")
    check_nesting(arguments)
    name = None if marks.unnamed else string(given.get("function_name"))
    call = Call(*at, key, True, "running", marks.title, marks.kind, name, parent=parent)
    call.input = arguments.get("input") if marks.wrapped else arguments
    call.diffs = [Diff(*astuple(it)) for it in marks.diffs]
    call.paths, call.spawns, call.step = marks.paths, marks.spawns, marks.step
    yield call
    if marks.waits_for or marks.waited_ms:
        yield Wait(*at, key, marks.waits_for or "permission")
    if marks.waited_ms and marks.time and not marks.waits_for:
        with suppress(OverflowError):
            yield Wait(*at_time(at, marks.time + timedelta(milliseconds=marks.waited_ms)), key)


def call_result(at: At, key: str, result: Object, marks: ResultMarks) -> Call:
    call = Call(*at_time(at, marks.time), key, False, marks.status, images=images_of(marks.images))
    call.output = None if result.get("content") is None else text_of(result["content"])
    call.exit_code, call.refused, call.background = marks.exit_code, marks.refused, marks.background
    return call


def notice_of(at: At, key: str, step: Object, marks: NoticeMarks) -> Notice:
    text, detail = (text_of(step.get(name)) or None for name in ("message", "detail"))
    notice = Notice(*at, marks.sort, text, key, marks.status, detail, steps=marks.plan)
    notice.exit_code, notice.aside = marks.exit_code, marks.aside
    return notice


def spent_of(at: At, it: RequestMarks, parent: str | None) -> Spent:
    usage = Usage(
        it.input, it.output, it.cached_read, it.cached_write, it.unsplit, it.cached_write_1h
    )
    return Spent(*at_time(at, it.time), usage, it.id, parent, it.model, it.summed)
