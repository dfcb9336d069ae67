"""Runs the Jinja templates, with autoescape and the filters that they use."""

import base64
import re
from collections.abc import Callable
from functools import cache
from pathlib import PureWindowsPath
from typing import Any, cast
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape

from traceviz.limits import MIB
from traceviz.model.events import PREVIEW_CHARS, Event
from traceviz.model.updates import Image
from traceviz.render.assets import TEMPLATES, static_text
from traceviz.render.diffs import diff_html
from traceviz.render.highlighting import highlight
from traceviz.render.markdown import inline_markdown, markdown, typed_preview
from traceviz.render.sections import Section, is_script
from traceviz.render.terminal import coloured
from traceviz.text import dollars, duration, event_range, mend, one_line, plural, printable
from traceviz.timeline.tool_names import tool_and_server

MAX_IMAGE_BYTES = 16 * MIB
# SVG is left out: it is a document, and can hold script.
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_BLOCK_MARKUP = re.compile(r"^ {0,3}(#{1,6} |```\w*)", re.MULTILINE)
_CODE_SPAN = re.compile(r"`([^`]+)`")
# On one line, a heading would run into the paragraph after it.
_UNMARKED_BREAK = re.compile(r"(?<=\w)\n{2,}")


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
def macro(template: str, name: str) -> Callable[..., Markup]:
    return cast(Callable[..., Markup], getattr(_templates().get_template(template).module, name))


def render_macro(template: str, name: str, *arguments: Any) -> str:
    return mend(str(macro(template, name)(*arguments)))


def render_template(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(icon=static_text("icon.svg"), **values)
