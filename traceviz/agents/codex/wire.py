"""The parts of a record that are read.

A payload's fields depend on its type, and their names recur with other meanings. So a payload
is plain JSON at first, and is given one of these shapes once its type is known.
"""

import json
from typing import Any

import msgspec
from msgspec import Struct, field

from traceviz.agents.json_lines import Count, RecordReader, Time, check_nesting, parse_time

# The types of the lines that `codex exec --json` prints.
# It also prints `error`, which is too common a type to know a file by.
EXEC_EVENTS = (
    *("thread.started", "turn.started", "turn.completed", "turn.failed"),
    *("item.started", "item.updated", "item.completed"),
)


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
    phase: Any = None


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
    parent_thread_id: str | None = None
    session_id: Any = None
    git: Any = None

    @property
    def subagent(self) -> Any:
        """For a subagent, its kind: a word, or an object whose one key is that word."""
        return field_of(self.source, "subagent") or field_of(self.source, "subAgent")

    @property
    def parent_id(self) -> str | None:
        """For a subagent or a reviewer, the thread that started it."""
        details = self.subagent.values() if isinstance(self.subagent, dict) else ()
        named = [field_of(each, "parent_thread_id") for each in details]
        named += self.parent_thread_id, self.subagent and self.session_id
        return next((it for it in named if it and isinstance(it, str) and it != self.id), None)

    @property
    def label(self) -> str | None:
        """For a subagent, its nickname or else its job."""
        kind = self.subagent
        nickname = field_of(field_of(kind, "thread_spawn"), "agent_nickname")
        job = field_of(kind, "other") or (next(iter(kind), None) if type(kind) is dict else kind)
        if nickname or not job or job == "thread_spawn":
            return str(nickname) if nickname else None
        return str(job).replace("_", " ").capitalize()

    @property
    def origin_id(self) -> str | None:
        """The thread that this one was forked from, or whose history it continues."""
        origin = self.forked_from_id or field_of(self.history_base, "thread_id")
        return origin if isinstance(origin, str) and origin != self.id else None


def field_of(holder: Any, key: str) -> Any:
    """Return a field of what may be an object."""
    return holder.get(key) if type(holder) is dict else None


def error_text(error: Any) -> str:
    return str(error.get("message") or "Error") if isinstance(error, dict) else str(error)


def json_in(text: str) -> Any:
    """Return the value that a text spells in JSON, or None."""
    try:
        try:
            value = msgspec.json.decode(text)
        except ValueError:  # Only the standard library takes lone surrogates.
            value = json.loads(text)
        check_nesting(value)
    except (ValueError, RecursionError):
        return None
    return value


def object_in(text: str) -> dict[str, Any] | None:
    return json_in(text) if text[:1] == "{" else None


def is_old_header(record: dict[str, Any]) -> bool:
    return "type" not in record and record.keys() >= {"id", "timestamp", "instructions"}


def _relax(record: dict[str, Any]) -> dict[str, Any]:
    return record | {"timestamp": parse_time(record.get("timestamp"))}


READER = RecordReader(Record, _relax)
