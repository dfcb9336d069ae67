"""The parts of a record that are read.

A payload's fields depend on its type, and their names recur with other meanings. So a payload
is plain JSON at first, and is given one of these shapes once its type is known.
"""

from typing import Any

from msgspec import Struct, field

from traceviz.agents.json_lines import Count, RecordReader, Time, parse_time


class Record(Struct, gc=False):
    """The oldest layout has no envelope: a line is itself an item, and has no payload or time."""

    timestamp: Time | None = None
    ordinal: int | None = None
    type: str | None = None
    payload: Any = None


class Block(Struct, gc=False):
    type: str = "text"
    text: str | None = None
    image_url: Any = None


class Message(Struct, gc=False):
    role: str | None = None
    author: str | None = None
    content: list[Block] | str | None = None
    summary: list[Block] | None = None


class Tokens(Struct, gc=False):
    """Input includes the cached tokens, and output the reasoning."""

    input_tokens: Count = 0
    cached_input_tokens: Count | None = None
    cache_write_input_tokens: Count | None = None
    output_tokens: Count = 0
    total_tokens: Count | None = None


class TokenInfo(Struct, gc=False):
    total_token_usage: Tokens | None = None
    last_token_usage: Tokens = field(default_factory=Tokens)
    model_context_window: Count | None = None


class SessionMeta(Struct, gc=False):
    id: str
    cwd: str | None = None
    cli_version: str | None = None
    source: Any = None
    forked_from_id: str | None = None
    history_base: Any = None
    subagent_history_start_ordinal: int | None = None

    @property
    def spawn(self) -> dict[str, Any]:
        """For a subagent, who started it."""
        found = self.source
        for key in ("subagent", "thread_spawn"):
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}


def is_old_header(record: dict[str, Any]) -> bool:
    return "type" not in record and record.keys() >= {"id", "timestamp", "instructions"}


def _relax(record: dict[str, Any]) -> dict[str, Any]:
    return record | {"timestamp": parse_time(record.get("timestamp"))}


READER = RecordReader(Record, _relax)
