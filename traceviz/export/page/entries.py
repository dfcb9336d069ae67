"""An event's entry: all that a server would answer about it, worked out beforehand."""

import msgspec

from traceviz.model.events import Event
from traceviz.render.fragments import is_cut, render_row, render_sections
from traceviz.render.sections import sections_of, whole_text
from traceviz.text import ESCAPE, mend
from traceviz.timeline.bodies import Bodies, Body
from traceviz.timeline.search import text_of

# A shorter text is cheap to repeat: the compressor still has it in view.
_MIN_REFERRED_CHARS = 500

# A text, or the positions in the trace of the JSON string that holds it.
Text = str | tuple[int, int]


class Entry(msgspec.Struct, array_like=True):
    """static/js/export/blocks.js reads these fields in this order."""

    row: int
    spans: list[tuple[int, int]]
    row_html: str
    body_html: str
    # The browser can show a long section as plain text, but cannot draw Markdown.
    whole_html: str | None
    # Each text once. The fields below give places in this list.
    texts: list[Text]
    sections: dict[str, int]
    searched: list[int]


def entry_of(event: Event, body: Body, bodies: Bodies) -> bytes:
    sections = sections_of(event, body)
    cuts_prose = any(each.kind == "markdown" and is_cut(each) for each in sections)
    places: dict[str, int] = {}

    def place(text: str) -> int:
        return places.setdefault(text, len(places))

    copied = {each.name: place(whole_text(each)) for each in sections if each.kind != "fields"}
    searched = {place(text) for text in _searched_texts(event, body)}
    entry = Entry(
        row=event.row,
        spans=event.spans,
        row_html=render_row(event, bodies, body),
        body_html=render_sections(event, body, sections),
        whole_html=render_sections(event, body, sections, whole=True) if cuts_prose else None,
        texts=_referring_to_lines(list(places), event, bodies),
        sections=copied,
        searched=sorted(searched),
    )
    return msgspec.json.encode(entry)


def _searched_texts(event: Event, body: Body) -> list[str]:
    """What `Query` looks through."""
    texts = mend(ESCAPE.sub("", text_of(event, body))).split("\0")
    preview = mend(ESCAPE.sub("", event.preview))
    if not any(preview in text for text in texts):
        texts.append(preview)
    return [text for text in texts if text]


def _referring_to_lines(texts: list[str], event: Event, bodies: Bodies) -> list[Text]:
    if all(len(text) < _MIN_REFERRED_CHARS for text in texts):
        return list(texts)
    raw = bodies.raw(event)
    return [
        (len(text) >= _MIN_REFERRED_CHARS and _find(text, raw, event)) or text for text in texts
    ]


def _find(text: str, raw: bytes, event: Event) -> tuple[int, int] | None:
    """`raw` is the event's spans, joined."""
    string = msgspec.json.encode(text)
    offset = raw.rfind(string)
    for start, stop in event.spans:
        if 0 <= offset <= stop - start - len(string):
            return start + offset, start + offset + len(string)
        offset -= stop - start
    return None
