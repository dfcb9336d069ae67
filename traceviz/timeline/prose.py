"""Parses Markdown for the page, and gives the words that it shows for a search.

An agent writes Markdown. A person types and pastes, so a prompt has a dialect of its own, in which
nothing is taken for markup unless it can hardly be anything else.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from traceviz.text import printable
from traceviz.timeline.pasted import is_diff, pasted_blocks

_RUN = re.compile(r"_+|\*+")
# Stars around whole words, unlike those of `*.py`, `a*b` and `src/**/*`.
_OPENS = re.compile(r"(?<![^\s(\[\"'])\*{1,3}(?=[\w`\[\"'(])")
_CLOSES = re.compile(r"(?<=[^\s*/(])\*{1,3}(?![^\s.,:;!?)\]\"'])(?!\.\w)")


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


def _pasted(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A block rule that makes a pasted block a fenced one."""
    stop = state.env["pasted"].get(start)
    if stop is None or (state.level > 0 and not silent):
        return False
    if not silent:
        token = state.push("fence", "code", 0)
        token.content = state.getLines(start, stop, 0, True)
        token.info = "diff" if is_diff(token.content.split("\n")) else ""
        state.line = stop
    return True


def _literal_marks(state: StateInline, silent: bool) -> bool:
    """An inline rule that keeps underscores, and stars that are not emphasis, as text."""
    run = _RUN.match(state.src, state.pos, state.posMax)
    if not run or _OPENS.match(state.src, state.pos) or _CLOSES.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += run[0]
    state.pos = run.end()
    return True


_WRITTEN = _Markdown("js-default").disable("image")
_TYPED = _Markdown("js-default").disable(
    ["image", "code", "blockquote", "hr", "lheading", "reference", "escape", "entity", "autolink"]
)
_TYPED.block.ruler.before("table", "pasted", _pasted, {"alt": ["paragraph", "list", "blockquote"]})
_TYPED.inline.ruler.before("emphasis", "literal_marks", _literal_marks)


def typed_lines(text: str) -> list[str]:
    """Return a prompt's lines. A terminal pastes a line break as a carriage return."""
    return printable(re.sub(r"\r\n?", "\n", text)).rstrip("\n").split("\n")


@lru_cache(maxsize=1)  # An export asks twice, to draw a text and to search it.
def parse(text: str, is_typed: bool) -> list[Token]:
    """Return a text's tokens. No HTML is among them, no image, and no link but to the web."""
    if not is_typed:
        return _WRITTEN.parse(printable(text))
    lines = typed_lines(text)
    tokens = _TYPED.parse("\n".join(lines), {"pasted": pasted_blocks(lines)})
    for token in tokens:
        if token.type == "list_item_open":
            token.meta["marker"] = token.info + token.markup
    return tokens


def parse_typed_line(line: str) -> list[Token]:
    return _TYPED.parseInline(line)


def as_read(text: str, is_typed: bool) -> str:
    """Return the words that the page shows for a text, on one line."""
    return " ".join("".join(_words_of(parse(text.rstrip("\n"), is_typed))).split())


def _words_of(tokens: Iterable[Token]) -> Iterator[str]:
    for token in tokens:
        if token.children is not None:
            yield from _words_of(token.children)
        elif token.block or token.type.endswith("break"):
            yield f" {token.meta.get('marker', token.content)} "
        else:
            yield token.content
