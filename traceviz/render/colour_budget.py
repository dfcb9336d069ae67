"""A cap on the total text that gets colours, for work that draws every body of a trace."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_chars_left: ContextVar[int | None] = ContextVar("chars_left", default=None)


@contextmanager
def colouring_at_most(chars: int) -> Iterator[None]:
    """It holds in this thread alone, so a server's own pages keep their colours meanwhile."""
    token = _chars_left.set(chars)
    try:
        yield
    finally:
        _chars_left.reset(token)


def may_colour(text: str) -> bool:
    """Saying yes spends the text's length."""
    if (left := _chars_left.get()) is None:
        return True
    if len(text) > left:
        return False
    _chars_left.set(left - len(text))
    return True
