"""Renders the body that a row shows when it is opened."""

from collections.abc import Callable
from functools import lru_cache

from markupsafe import Markup

from traceviz.model.events import Event, ToolCall
from traceviz.render import excerpts
from traceviz.render.diffs import resumed_hunk
from traceviz.render.highlighting import has_colours_left
from traceviz.render.markdown import open_fence
from traceviz.render.questions import answered_questions
from traceviz.render.sections import Section, raw_section, sections_of
from traceviz.render.templates import macro, render_macro
from traceviz.render.terminal import as_left_on_screen
from traceviz.timeline.bodies import Bodies, Body


def render_body(event: Event, bodies: Bodies, whole: bool = False, find: str = "") -> str:
    body = bodies.of(event)
    return render_sections(event, body, sections_of(event, body), whole, find)


def render_raw(event: Event, bodies: Bodies, whole: bool = False, find: str = "") -> str:
    return render_sections(event, Body(), [raw_section(event, bodies)], whole, find)


def render_sections(
    event: Event,
    body: Body,
    sections: list[Section],
    whole: bool = False,
    find: str = "",
    *,
    fills_plain: bool = True,
) -> str:
    """Render an opened row. Without `fills_plain`, a plain section has only its caption."""
    shown = [
        _filled(section, whole, find)
        if fills_plain or not _is_plain(section)
        else _caption_only(section._replace(text=""))
        for section in sections
    ]
    has_output = any(section.name in ("output", "raw") for section in sections)
    questions = answered_questions(body) if isinstance(event, ToolCall) else []
    return render_macro("body.html", "body", event, body, shown, has_output, questions, find)


def _filled(section: Section, whole: bool, find: str) -> Markup:
    if section.kind == "fields":
        return macro("body.html", "fields")(section.fields)
    text, usual = _text_and_budget(section)
    pieces = excerpts.excerpt(text, excerpts.WHOLE if whole else usual, find)
    if section.kind in ("markdown", "diff"):
        pieces = _resumed(text, pieces, resumed_hunk if section.kind == "diff" else open_fence)
    more = None if whole else "Show all" if excerpts.fits(text, excerpts.WHOLE) else "Show more"
    return macro("body.html", "boxed")(section, pieces, more)


@lru_cache(maxsize=256)
def _caption_only(section: Section) -> Markup:
    return macro("body.html", "boxed")(section, [], None)


def _is_plain(section: Section) -> bool:
    """Return whether a section would be drawn with no colours, stresses or line numbers."""
    text = section.text
    if section.kind in ("markdown", "fields") or "\x1b" in text:
        return False
    if section.kind == "diff":
        return not text.startswith(("-", "@@")) and "\n-" not in text
    return section.kind == "terminal" or not (section.language and has_colours_left())


def is_cut(section: Section) -> bool:
    """Return whether a section has more than shows at first."""
    return not excerpts.fits(*_text_and_budget(section))


def _text_and_budget(section: Section) -> tuple[str, excerpts.Budget]:
    text = as_left_on_screen(section.text) if section.kind == "terminal" else section.text
    return text.rstrip("\n"), excerpts.PROSE if section.kind == "markdown" else excerpts.USUAL


def _resumed(
    text: str, pieces: list[str | excerpts.Gap], opening_at: Callable[[str, int], str]
) -> list[str | excerpts.Gap]:
    """Begin each piece with what the cut before it took: a code fence, or a hunk's header."""
    reopened: list[str | excerpts.Gap] = []
    start = 0
    for piece in pieces:
        reopened.append(opening_at(text, start) + piece if isinstance(piece, str) else piece)
        start += len(piece) if isinstance(piece, str) else piece.chars
    return reopened
