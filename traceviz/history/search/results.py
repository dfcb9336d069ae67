"""The answer to a search, in its public form. Its text is the runs' own, and is not redacted."""

from msgspec import Struct

from traceviz.history.search.part import Place


class Match(Struct, rename="camel", kw_only=True, omit_defaults=True):
    """An event that holds the text, or that changed the file."""

    event_id: str
    # One line, safe for a terminal.
    snippet: str
    place: Place
    tool: str | None = None
    # Where the text lies in the snippet, in code points.
    highlight: tuple[int, int] | None = None
    # For a file's history: when it was changed, and the request that the agent was working on.
    timestamp: str | None = None
    prompt: str | None = None
    prompt_event_id: str | None = None


class FoundRun(Struct, rename="camel", kw_only=True):
    """A run that a search found. What is not known is None."""

    issue_id: str
    # The shortest start of its id, of 8 characters or more, that no other run has.
    short_id: str
    title: str | None
    agent: str | None
    project: str | None
    branch: str | None
    started_at: str | None
    updated_at: str | None
    cost_usd: float | None
    cost_is_estimate: bool
    # How many of its events match, and the most telling of them.
    hits: int
    matches: list[Match]


class SearchResult(Struct, rename="camel", kw_only=True):
    # How many runs passed the filters, and how many of them were found, whatever the limit.
    searched: int
    total: int
    runs: list[FoundRun]
