"""An event's full content, decoded again from its lines. The index holds only a preview."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import BytesIO
from typing import Any

import msgspec
from msgspec import Struct

from traceviz.agents.agent import Decoder
from traceviz.agents.tool_inputs import diffs_of, steps_of
from traceviz.model import updates as u
from traceviz.model.changes import Diff
from traceviz.model.events import Event, ToolCall
from traceviz.splitting import BATCH_BYTES
from traceviz.text import mend_all

ReadBytes = Callable[[int, int], bytes]


class Body(Struct, gc=False):
    """An event's full content. Whatever puts its strings out must `mend` lone surrogates."""

    text: str = ""
    # A call's output, or a notification's detail.
    output: str | None = None
    # A call's input, or the JSON of an unknown or runtime line.
    data: Any = None
    diffs: Sequence[Diff] = ()
    images: Sequence[u.Image] = ()
    steps: Sequence[u.Step] = ()
    original: str | None = None
    redacted: bool = False


class Bodies:
    """Decodes events' bodies from their lines, which it gets through `read(start, stop)`."""

    def __init__(self, read: ReadBytes, decoder: type[Decoder]) -> None:
        self._read = read
        self._decoder = decoder

    def raw(self, event: Event) -> bytes:
        return b"".join([self._read(start, stop) for start, stop in event.spans])

    def size(self, event: Event) -> int:
        return sum(stop - start for start, stop in event.spans)

    def of(self, event: Event) -> Body:
        return next(self.of_each([event]))

    def of_each(self, events: Sequence[Event]) -> Iterator[Body]:
        """Yield the bodies of events that lie close together, decoding each line once."""
        spans = [event.spans for event in events]
        decode = self._decoder(rereading=True).decode
        updates: list[u.Update] = []
        for start, stop in joined(span for own in spans for span in own):
            updates += decode(BytesIO(self._read(start, stop)).readlines(), start)
        starts = [update.start for update in updates]
        for event, own in zip(events, spans, strict=True):
            found: list[u.Update] = []
            for start, stop in own:
                found += updates[bisect_left(starts, start) : bisect_left(starts, stop)]
            yield assemble(event, found)

    def batches(self, events: Iterable[Event]) -> Iterator[list[Event]]:
        """Yield the events in groups of a size that suits `of_each`."""
        batch: list[Event] = []
        size = 0
        for event in events:
            batch.append(event)
            size += self.size(event) if event.earlier_spans else event.stop - event.start
            if size >= BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch


def joined(spans: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Return the spans in order, with those that touch or overlap made one."""
    merged: list[list[int]] = []
    for start, stop in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(stop, merged[-1][1])
        else:
            merged.append([start, stop])
    return merged


def assemble(event: Event, updates: Sequence[u.Update]) -> Body:
    """Put a body together from what the event's lines hold, which may be more than its own."""
    if isinstance(event, ToolCall):
        return _call(event, [e for e in updates if type(e) is u.Call and e.call_id == event.key])
    body = Body()
    parts: list[str] = []
    for update in updates:
        if type(update) is u.Text:
            if update.role == event.name and update.message_id == event.key:
                parts += update.parts
                body.images = [*body.images, *update.images] if update.images else body.images
        elif type(update) is u.Notice:
            if update.sort == event.name and update.key == event.key:
                _add_notice(body, update)
        elif type(update) is u.TurnEnded and event.kind == "turn_failed":
            body.text = update.text
        elif type(update) is u.Unknown and event.kind == "unknown":
            return Body(data=update.raw)
        elif type(update) is u.Runtime and event.kind == "runtime":
            content = update.content
            return Body(content) if isinstance(content, str) else Body(data=content)
    body.text = "".join(parts) or body.text or event.preview
    return body


def _add_notice(body: Body, notice: u.Notice) -> None:
    body.text = notice.text or body.text
    body.steps = notice.steps
    if notice.detail:
        body.output = (body.output or "") + notice.detail if notice.appends else notice.detail


def _call(call: ToolCall, updates: list[u.Call]) -> Body:
    body = Body()
    terminal: list[str] = []
    output = display = result = ending = None
    for update in updates:
        if update.late and update.display:
            ending = update.display
            continue
        body.text = update.title or body.text
        body.diffs = update.diffs or body.diffs
        body.images = update.images or body.images
        body.original = update.original or body.original
        body.redacted |= update.redacted
        if update.input is not None:
            body.data = update.input
        if update.output is not None:
            output = update.output
        if update.display is not None:
            display = update.display
        if update.result is not None:
            result = update.result
        if update.terminal:
            terminal.append(update.terminal)
    body.steps = steps_of(body.data)
    if not body.diffs and call.tool_kind == "edit":
        body.diffs = diffs_of(body.data)
    # A call's final output can repeat what it streamed, and either can have been cut short.
    body.output = max(output or "", "".join(terminal), key=len) or _stand_in(body, display, result)
    if body.output is None:
        body.output = output
    if ending:  # How its background work ended.
        body.output = f"{body.output}\n\n{ending}" if body.output else ending
    return body


def _stand_in(body: Body, display: str | None, result: Any) -> str | None:
    """Return what a call showed, as its output, unless that only repeats its input."""
    if display and not (isinstance(body.data, dict) and display in body.data.values()):
        return display
    if result is not None:
        return msgspec.json.format(msgspec.json.encode(mend_all(result), order="sorted")).decode()
    return None
