"""Renders the pages, their rows and their bodies. All templates run here, with autoescape."""

import base64
import json
import re
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import PureWindowsPath
from typing import Any, NamedTuple, cast
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape

from traceviz.analysis.compare.comparison import Comparison
from traceviz.fleet.snapshot import FILTERS
from traceviz.history.usage.report import GROUPINGS
from traceviz.limits import MIB
from traceviz.model.events import PREVIEW_CHARS, Event, ToolCall
from traceviz.model.updates import Image
from traceviz.render import excerpts, overview_words
from traceviz.render.assets import TEMPLATES, modules_of, static_text
from traceviz.render.diffs import diff_html, resumed_hunk
from traceviz.render.highlighting import has_colours_left, highlight
from traceviz.render.markdown import inline_markdown, markdown, open_fence, typed_preview
from traceviz.render.questions import answered_questions
from traceviz.render.sections import Section, is_script, plan_of, raw_section, sections_of
from traceviz.render.terminal import as_left_on_screen, coloured
from traceviz.text import dollars, duration, event_range, mend, one_line, plural, printable
from traceviz.timeline.bodies import Bodies, Body
from traceviz.timeline.diffs import line_counts
from traceviz.timeline.tool_names import tool_and_server
from traceviz.timeline.why_failed import why_failed

MAX_IMAGE_BYTES = 16 * MIB
# A collapsed row reads its body, for an error or line counts, only up to this size.
_MAX_DETAIL_BYTES = 2 * MIB
# SVG is left out: it is a document, and can hold script.
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_BLOCK_MARKUP = re.compile(r"^ {0,3}(#{1,6} |```\w*)", re.MULTILINE)
_CODE_SPAN = re.compile(r"`([^`]+)`")
# On one line, a heading would run into the paragraph after it.
_UNMARKED_BREAK = re.compile(r"(?<=\w)\n{2,}")


class RowDetail(NamedTuple):
    """What a collapsed row shows of its body."""

    error: str | None = None
    lines: tuple[int, int] | None = None
    data: str = ""
    # What to show in place of the call's own subject.
    subject: str = ""


def _image_url(image: Image) -> str | None:
    if image.mime_type not in _IMAGE_TYPES or len(image.base64) * 3 // 4 > MAX_IMAGE_BYTES:
        return None
    try:
        data = base64.b64decode(image.base64)
    except ValueError:
        return None
    return f"data:{image.mime_type};base64,{base64.b64encode(data).decode()}"


def _draw(text: str, section: Section) -> Markup:
    if section.kind == "terminal":
        return coloured(text)
    if section.kind == "markdown":
        return markdown(text, section.is_typed)
    text = printable(text)
    return diff_html(text) if section.kind == "diff" else highlight(text, section.language)


def _preview(event: Event) -> Markup:
    more = "…" if len(event.preview) == PREVIEW_CHARS else ""
    if event.is_typed:
        return typed_preview(event.preview + more)
    text = _UNMARKED_BREAK.sub(" · ", _BLOCK_MARKUP.sub("", event.preview).strip())
    return inline_markdown(one_line(text) + more)


def _code_spans(text: str) -> Markup:
    """Mark up what is between backticks as code, and escape everything else."""
    return Markup(_CODE_SPAN.sub(r"<code>\1</code>", str(escape(text))))


def folder_name(path: str) -> str:
    return PureWindowsPath(path).name or path


def _rough_duration(milliseconds: int) -> str:
    """Format a duration in whole minutes, where seconds say nothing and hours would be few."""
    minutes = (milliseconds + 500) // 60_000
    return f"{minutes} min" if 10 <= minutes < 120 else duration(milliseconds)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "code_spans": _code_spans,
        "draw": _draw,
        "dollars": dollars,
        "duration": duration,
        "event_range": event_range,
        "folder_name": folder_name,
        "image_url": _image_url,
        "one_line": one_line,
        "plural": plural,
        "preview": _preview,
        "printable": printable,
        "rough_duration": _rough_duration,
        "thousands": "{:,}".format,
        "tool_and_server": tool_and_server,
        "url_part": lambda text: quote(text, safe=""),
    }
    environment.tests["script"] = is_script
    return environment


@cache
def _macro(template: str, name: str) -> Callable[..., Markup]:
    return cast(Callable[..., Markup], getattr(_templates().get_template(template).module, name))


def render_macro(template: str, name: str, *arguments: Any) -> str:
    return mend(str(_macro(template, name)(*arguments)))


def render_template(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(icon=static_text("icon.svg"), **values)


def render_page() -> str:
    overview = {"words": overview_words, "filters": FILTERS, "groupings": GROUPINGS}
    return render_template("page.html", modules=modules_of("main.js"), **overview)


def render_row(event: Event, bodies: Bodies, body: Body | None = None) -> str:
    """Render a collapsed row. The page adds what depends on the reader: times, totals, status."""
    is_small = bodies.size(event) < _MAX_DETAIL_BYTES
    detail = _row_detail(event, lambda: body or bodies.of(event)) if is_small else RowDetail()
    return render_macro("row.html", "row", event, detail)


def _row_detail(event: Event, read_body: Callable[[], Body]) -> RowDetail:
    subject = ""
    if isinstance(event, ToolCall) and event.tool_kind == "switch_mode":
        heading = (plan_of(read_body().data) or "").lstrip("# \n").partition("\n")[0]
        subject = heading[:PREVIEW_CHARS]
    if event.kind in ("tool_call", "notification") and event.outcome == "failed":
        return RowDetail(error=why_failed(event, read_body()), subject=subject)
    if isinstance(event, ToolCall) and event.changes_files:
        if diffs := read_body().diffs:
            added, removed = zip(*map(line_counts, diffs), strict=True)
            if len(diffs) == 1 and (old_path := diffs[0].old_path):
                subject = f"{event.relative(old_path)} → {event.relative(diffs[0].path)}"
            return RowDetail(lines=(sum(added), sum(removed)), subject=subject[:PREVIEW_CHARS])
    elif event.kind in ("runtime", "unknown") and not event.preview:
        data = read_body().data
        shown = data.get("message", data) if event.kind == "unknown" and data else data
        return RowDetail(
            data=json.dumps(shown, ensure_ascii=False)[:PREVIEW_CHARS] if shown else ""
        )
    return RowDetail(subject=subject)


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
        return _macro("body.html", "fields")(section.fields)
    text, usual = _text_and_budget(section)
    pieces = excerpts.excerpt(text, excerpts.WHOLE if whole else usual, find)
    if section.kind in ("markdown", "diff"):
        pieces = _resumed(text, pieces, resumed_hunk if section.kind == "diff" else open_fence)
    more = None if whole else "Show all" if excerpts.fits(text, excerpts.WHOLE) else "Show more"
    return _macro("body.html", "boxed")(section, pieces, more)


@lru_cache(maxsize=256)
def _caption_only(section: Section) -> Markup:
    return _macro("body.html", "boxed")(section, [], None)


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


def warm_up() -> None:
    """Compile the templates and the commonest lexers before anyone waits for them."""
    for template in ("row.html", "body.html", "diagnosis.html"):
        _templates().get_template(template)
    for language in ("json", "bash", "file.py"):
        highlight("", language)


def render_comparison(comparison: Comparison) -> str:
    return render_macro("compare.html", "comparison_page", comparison)


def render_refusal(reason: str) -> str:
    return render_macro("compare.html", "refusal_page", reason)
