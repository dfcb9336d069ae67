"""Renders Markdown safely: it passes no HTML, loads no image, and links only to the web."""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from traceviz.render.highlighting import highlight

_FENCE = re.compile(r"^ {0,3}(`{3,}|~{3,})([^`\n]*)$", re.MULTILINE)


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


def _open_tag(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    tag = tokens[index]
    if tag.type == "link_open":
        tag.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    # The content security policy forbids inline styles.
    elif style := tag.attrs.pop("style", None):
        tag.attrs["class"] = str(style).replace("text-align:", "align-")
    return str(renderer.renderToken(tokens, index, options, env))


_BLOCKS = _Markdown(
    "js-default",
    {"breaks": True, "highlight": lambda code, language, _: str(highlight(code, language))},
).disable("image")
for _type in ("link_open", "th_open", "td_open"):
    _BLOCKS.add_render_rule(_type, _open_tag)
_INLINE = _Markdown("zero").enable(["backticks", "emphasis", "escape"])


def markdown(text: str) -> Markup:
    return Markup(_BLOCKS.render(text))


def inline_markdown(text: str) -> Markup:
    """Render only code and emphasis, for a preview with nothing to click."""
    return Markup(_INLINE.renderInline(text))


def open_fence(text: str, position: int) -> str:
    """Return the line that began the code block which is open at this position, or nothing."""
    opening = None
    for fence in _FENCE.finditer(text, 0, position):
        if opening is None:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            opening = None
    return f"{opening[1]}{opening[2][:40]}\n" if opening else ""
