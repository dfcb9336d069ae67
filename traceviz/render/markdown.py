"""Renders Markdown safely: it passes no HTML, loads no image, and links only to the web."""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.token import Token
from markupsafe import Markup, escape

from traceviz.render.highlighting import highlight
from traceviz.timeline.pasted import pasted_blocks
from traceviz.timeline.prose import parse, parse_typed_line, typed_lines

_FENCE = re.compile(r"^ {0,3}(`{3,}|~{3,})([^`\n]*)$", re.MULTILINE)


def _open_tag(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    tag = tokens[index]
    if tag.type == "link_open":
        tag.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    # The content security policy forbids inline styles.
    elif style := tag.attrs.pop("style", None):
        tag.attrs["class"] = str(style).replace("text-align:", "align-")
    html = str(renderer.renderToken(tokens, index, options, env))
    if marker := tag.meta.get("marker"):
        html += f'<span class="marker">{escape(marker)} </span>'
    return html


_RENDERER = MarkdownIt(
    "js-default",
    {"breaks": True, "highlight": lambda code, language, _: str(highlight(code, language))},
)
for _type in ("link_open", "th_open", "td_open", "list_item_open"):
    _RENDERER.add_render_rule(_type, _open_tag)
_INLINE = MarkdownIt("zero").enable(["backticks", "emphasis", "escape"])
# A text with none of these comes out of `_INLINE` only escaped.
_INLINE_MARKS = re.compile(r"[`*_\\\r\0]")


def _html(tokens: Sequence[Token]) -> Markup:
    return Markup(_RENDERER.renderer.render(tokens, _RENDERER.options, {}))


def markdown(text: str, is_typed: bool = False) -> Markup:
    """Render a text. One that a person typed keeps its list markers and whatever was pasted."""
    return _html(parse(text, is_typed))


def inline_markdown(text: str) -> Markup:
    """Render only code and emphasis, for a preview with nothing to click."""
    if not _INLINE_MARKS.search(text):
        return Markup(escapeHtml(text))
    return Markup(_INLINE.renderInline(text))


def typed_preview(text: str) -> Markup:
    """Render the start of a prompt line by line, with no blank line and nothing to click."""
    lines = typed_lines(text)
    pasted = {number for block in pasted_blocks(lines).items() for number in range(*block)}
    shown, is_fenced = [], False
    for number, line in enumerate(lines):
        if _FENCE.match(line):
            is_fenced = not is_fenced
        elif line.strip() and (is_fenced or number in pasted):
            shown.append(Markup("<samp>{}</samp>").format(line))
        elif line.strip():
            [inline] = parse_typed_line(re.sub(r"^#{1,6} ", "", line))
            inline.children = [it for it in inline.children or () if it.tag != "a"]
            shown.append(_html([inline]))
    return Markup('<span class="typed">{}</span>').format(Markup("\n").join(shown))


def open_fence(text: str, position: int) -> str:
    """Return the line that began the code block which is open at this position, or nothing."""
    opening = None
    for fence in _FENCE.finditer(text, 0, position):
        if opening is None:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            opening = None
    return f"{opening[1]}{opening[2][:40]}\n" if opening else ""
