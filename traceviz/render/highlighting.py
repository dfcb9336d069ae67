"""Highlights code with a few CSS classes. Large text stays plain, since lexers can be slow."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import groupby
from pathlib import PureWindowsPath

from markupsafe import Markup, escape
from pygments import lexers, token
from pygments.lexer import Lexer
from pygments.util import ClassNotFound

_chars_left: ContextVar[int | None] = ContextVar("chars_left", default=None)
MAX_CHARS = 24_000
MAX_LINE_CHARS = 1000

# The first that a token belongs to is its class.
_CLASSES = [
    (token.Comment, "comment"),
    (token.String, "string"),
    (token.Number, "number"),
    (token.Keyword, "keyword"),
    (token.Operator.Word, "keyword"),
    (token.Generic.Inserted, "inserted"),
    (token.Generic.Deleted, "deleted"),
    (token.Generic.Heading, "title"),
    (token.Name.Function, "title"),
    (token.Name.Class, "title"),
    (token.Name.Tag, "title"),
    (token.Name.Builtin, "title"),
]


@contextmanager
def colouring_at_most(chars: int) -> Iterator[None]:
    """Cap the total text that gets colours in this thread, while a whole run is drawn."""
    token = _chars_left.set(chars)
    try:
        yield
    finally:
        _chars_left.reset(token)


def has_colours_left() -> bool:
    return (left := _chars_left.get()) is None or left > 0


def may_colour(text: str) -> bool:
    """Return whether the cap is not yet reached, and if so count the text against it."""
    if not has_colours_left():
        return False
    if (left := _chars_left.get()) is not None:
        _chars_left.set(left - len(text))
    return True


def language_of(path: str) -> str:
    """Return a name for a file's language that `highlight` may know. Either slash parts a path."""
    file = PureWindowsPath(path)
    return f"file{file.suffix}" if file.suffix else file.name


@lru_cache(maxsize=256)
def _lexer(language: str) -> Lexer | None:
    for find in (lexers.get_lexer_by_name, lexers.get_lexer_for_filename)["." in language :]:
        try:
            return find(language, stripnl=False, ensurenl=False)
        except ClassNotFound:
            continue
    return None


def highlight(text: str, language: str) -> Markup:
    if not has_colours_left():
        return escape(text)  # Finding a lexer takes time too.
    fits = len(text) <= MAX_CHARS and max(map(len, text.split("\n"))) <= MAX_LINE_CHARS
    if not (fits and language and (lexer := _lexer(language[:40])) and may_colour(text)):
        return escape(text)
    html = []
    for name, tokens in groupby(lexer.get_tokens(text), lambda pair: _class_of(pair[0])):
        piece = escape("".join(value for _, value in tokens))
        html.append(f'<span class="{name}">{piece}</span>' if name else piece)
    return Markup("".join(html))


@lru_cache(maxsize=512)
def _class_of(kind: token._TokenType) -> str | None:
    return next((name for family, name in _CLASSES if kind[: len(family)] == family), None)
