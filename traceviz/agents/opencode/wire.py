"""The lines that OpenCode's objects are turned into. Each says one thing that happened."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from traceviz.agents.json_lines import Amount, Count

Milliseconds = Annotated[int, Meta(ge=0, le=10**13)]


class Tokens(Struct, gc=False):
    """A request's tokens. Input includes the cached ones, and output the reasoning."""

    input: Count = 0
    output: Count = 0
    cache_read: Count | None = None
    cache_write: Count | None = None


class Record(Struct, omit_defaults=True, gc=False):
    """One line. `opencode` is its kind, which decides the other fields that it has."""

    opencode: str
    at: Milliseconds | None = None
    # Of the session, the call, the request or the compaction.
    id: str = ""
    # For a subagent's: the call that started it, or else its own `subagent` record.
    parent: str | None = None
    # A message, a title, an output, an error or a cause.
    text: str = ""
    until: Milliseconds | None = None
    # A tool, a model, the type of a part, or how a request finished.
    name: str = ""
    # A tool's input, or the whole of an unknown part.
    data: Any = None
    metadata: dict[str, Any] = {}
    # Each is a `data:` URL.
    images: list[str] = []
    failed: bool = False
    tokens: Tokens | None = None
    cost: Amount = 0
    # Whether a prompt came while the agent was at work.
    queued: bool = False
    # Whether the person ran the command.
    by_user: bool = False
    # Whether the request was for a compaction's summary.
    is_summary: bool = False
    directory: str = ""
    version: str = ""
    forked_from: str | None = None
