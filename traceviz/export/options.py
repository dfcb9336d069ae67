"""An export's options, its error and its progress callback."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from traceviz.errors import TracevizError

Format = Literal["html", "jsonl", "jsonl.gz", "md", "otlp", "atif"]
# Gets the step that is under way, such as "Redacting", and how much of it is done, from 0 to 1.
Progress = Callable[[str, float], None]


class ExportError(TracevizError, ValueError):
    """An export cannot be made as asked. The message says why."""


class Options(Struct, rename="camel", kw_only=True, forbid_unknown_fields=True):
    """What the user chose for an export, at the command line or in the page."""

    format: Format = "html"
    zip: bool = False
    redact: bool = True
    # More to remove: plain texts, and regular expressions.
    texts: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    # Whether the random-looking strings that would be listed for review go too.
    redact_random: bool = False
    keep_images: bool = False
    shape_only: bool = False
    # At most one of these three makes a slice. A range is `A:B`, with both ends included.
    events: str | None = None
    turns: str | None = None
    finding: int | None = None
    # Whether spans hold prompts, replies, arguments and results.
    content: bool = False


def no_progress(step: str, done: float) -> None:
    """Ignore progress, for a caller that shows none."""
