"""Cuts a trace into blocks, with each event's rendered entry set just after its last line.

An entry repeats what those lines say, so there it costs little once compressed. It lies between
two separators, which no JSON holds, and what is left without the entries is the trace itself.
static/js/export/blocks.js reads them.
"""

import os
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import msgspec

from traceviz.export.options import Progress
from traceviz.export.page.packing import Packer, set_apart
from traceviz.limits import MIB
from traceviz.model.events import Event
from traceviz.render.opened_rows import is_cut, render_sections
from traceviz.render.rows import render_row
from traceviz.render.sections import sections_of, whole_text
from traceviz.run import Run
from traceviz.text import ESCAPE, mend
from traceviz.timeline.bodies import Bodies, Body
from traceviz.timeline.search import as_shown, prose_of, text_of

# A shorter text is cheap to repeat: the compressor still has it in view.
_MIN_REFERRED_CHARS = 500

# A text, or the positions in the trace of the JSON string that holds it.
Text = str | tuple[int, int]
# To show one row, the browser unpacks its whole block.
BLOCK_BYTES = MIB // 2
_SEPARATOR = b"\x1e"


class Entry(msgspec.Struct, array_like=True):
    """All that a server would answer about an event. The script reads the fields in this order."""

    row: int
    spans: list[tuple[int, int]]
    row_html: str
    # A section of plain text is left empty, for the browser to fill when its row is opened.
    body_html: msgspec.Raw
    # The browser can show a long section as plain text, but cannot draw Markdown.
    whole_html: msgspec.Raw | None
    # Each `Text` once. The fields below give places in this list.
    texts: list[msgspec.Raw]
    sections: dict[str, int]
    searched: list[int]


def _entry_of(event: Event, body: Body, bodies: Bodies) -> bytes:
    sections = sections_of(event, body)
    cuts_prose = any(each.kind == "markdown" and is_cut(each) for each in sections)
    render = partial(render_sections, event, body, sections, fills_plain=False)
    places: dict[str, int] = {}

    def place(text: str) -> int:
        return places.setdefault(text, len(places))

    copied = {each.name: place(whole_text(each)) for each in sections if each.kind != "fields"}
    searched = {place(text) for text in _searched_texts(event, body)}
    entry = Entry(
        row=event.row,
        spans=event.spans,
        row_html=render_row(event, bodies, body),
        body_html=set_apart(render(whole=False)),
        whole_html=set_apart(render(whole=True)) if cuts_prose else None,
        texts=list(map(set_apart, _referring_to_lines(list(places), event, bodies))),
        sections=copied,
        searched=sorted(searched),
    )
    return msgspec.json.encode(entry)


def _searched_texts(event: Event, body: Body) -> list[str]:
    """Return the texts that a server's search would look through for this event."""
    texts = mend(ESCAPE.sub("", text_of(event, body))).split("\0")
    preview = mend(ESCAPE.sub("", event.preview))
    if not any(preview in text for text in texts):
        texts.append(preview)
    texts += (as_shown(prose, event.is_typed) for prose in prose_of(event, body))
    return [text for text in texts if text]


def _referring_to_lines(texts: list[str], event: Event, bodies: Bodies) -> list[Text]:
    if all(len(text) < _MIN_REFERRED_CHARS for text in texts):
        return list(texts)
    raw = bodies.raw(event)
    return [
        (len(text) >= _MIN_REFERRED_CHARS and _find(text, raw, event)) or text for text in texts
    ]


def _find(text: str, raw: bytes, event: Event) -> tuple[int, int] | None:
    """Return the text's position in the trace as a JSON string. `raw` is the event's lines."""
    string = msgspec.json.encode(text)
    offset = raw.rfind(string)
    for start, stop in event.spans:
        if 0 <= offset <= stop - start - len(string):
            return start + offset, start + offset + len(string)
        offset -= stop - start
    return None


class Written(NamedTuple):
    """Where in the trace each block of a series ends, and the block of each row's entry."""

    ends: list[int]
    block_of_row: dict[int, int]


def write_blocks(
    run: Run, write: Callable[[bytes], object], progress: Progress, shares: tuple[float, float]
) -> Written:
    """Write the blocks of the part of the trace that lies between two shares of its size."""
    store, bodies, packer = run.source.store, run.bodies, Packer("block", write)
    position, end = (int(share * os.fstat(store.fileno()).st_size) for share in shares)
    rows = [event for event in run.timeline.rows.all if position < max(1, event.stop) <= end]
    block = bytearray()
    ends: list[int] = []
    block_of_row: dict[int, int] = {}

    def flush(at_least: int) -> None:
        if len(block) >= at_least:
            ends.append(position)
            packer.add(bytes(block))
            block.clear()
            progress("Writing the page", position / (end or 1))

    def copy_until(stop: int) -> None:
        nonlocal position
        for start in range(position, stop, BLOCK_BYTES):
            flush(BLOCK_BYTES)
            position = min(stop, start + BLOCK_BYTES)
            block.extend(store.read(start, position))

    for batch in bodies.batches(sorted(rows, key=attrgetter("stop"))):
        for event, body in zip(batch, bodies.of_each(batch), strict=True):
            copy_until(event.stop)
            block.extend(_SEPARATOR + _entry_of(event, body, bodies) + _SEPARATOR)
            block_of_row[event.row] = len(ends)
            flush(BLOCK_BYTES)
    copy_until(end)
    flush(1)
    return Written(ends, block_of_row)
