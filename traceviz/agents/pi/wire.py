"""The parts of an entry that are read. Fields not named here are skipped unparsed."""

from contextlib import suppress
from functools import cache
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import fields

from traceviz.agents.json_lines import (
    Amount,
    BadLine,
    Count,
    RecordReader,
    Time,
    convert,
    has_bad_count,
    parse_time,
)
from traceviz.agents.recorded_cost import is_bad_cost

_COUNT_KEYS = ("input", "output", "cacheRead", "cacheWrite")


class Camel(Struct, rename="camel", gc=False):
    pass


class Block(Camel):
    type: str = "text"
    text: str | None = None
    thinking: str | None = None
    id: str | None = None
    name: str | None = None
    arguments: Any = None
    data: str | None = None
    mime_type: str | None = None


class Cost(Camel):
    total: Amount | None = None


class Tokens(Camel):
    """The first four counts do not overlap. An extension may give the cost as a bare number."""

    input: Count | None = None
    output: Count | None = None
    cache_read: Count | None = None
    cache_write: Count | None = None
    cache_write1h: Count | None = None
    cost: Cost | Amount | None = None
    # Set by `_readable`, where it had to leave out a count, or the cost.
    has_lost_count: bool = False
    has_lost_cost: bool = False


class Todo(Camel):
    text: str | None = None
    done: bool | None = None


class Details(Camel):
    """What a tool adds to its result. An extension's tool may put anything here."""

    diff: str | None = None
    patch: str | None = None
    answer: str | None = None
    todos: list[Todo] | None = None
    results: Any = None


class NestedCall(Camel):
    name: str | None = None
    arguments: Any = None
    status: str | None = None
    error: str | None = None


class NestedCalls(Camel):
    calls: list[NestedCall] | None = None


class Message(Camel):
    role: str | None = None
    content: str | list[Block] | None = None
    timestamp: Amount | None = None
    # The assistant's.
    model: str | None = None
    response_model: str | None = None
    usage: Tokens | None = None
    stop_reason: str | None = None
    error_message: str | None = None
    duration_ms: Amount | None = None
    # A tool result's.
    tool_call_id: str | None = None
    tool_name: str | None = None
    is_error: bool | None = None
    details: Details | None = None
    nested_calls: NestedCalls | None = None
    # Of a command that the person ran.
    command: str | None = None
    output: str | None = None
    exit_code: int | None = None
    cancelled: bool | None = None
    # Of an extension's message.
    custom_type: str | None = None
    display: bool | None = None


class SubagentRun(Camel):
    """One of the `results` of the subagent extension."""

    task: str | None = None
    messages: list[Message] | None = None
    usage: Tokens | None = None
    model: str | None = None


class Compaction(Camel):
    """The `result` of an event of `--mode json`. That of a tool is not read."""

    summary: str | None = None
    tokens_before: Count | None = None
    usage: Tokens | None = None


class Appended(Compaction):
    """An entry that an event of `--mode json` passes on."""

    type: str | None = None
    id: str | None = None
    model: str | None = None


class Entry(Camel):
    type: str
    id: str | None = None
    # Null for a root of the tree. Empty if it is not recorded, as in format 1.
    parent_id: str | None = ""
    timestamp: Time | None = None
    message: Message | None = None
    # The header's.
    version: int | None = None
    cwd: str | None = None
    parent_session: str | None = None
    branched_from: str | None = None
    # Those of the other types.
    model_id: str | None = None
    model: str | None = None
    name: str | None = None
    summary: str | None = None
    tokens_before: Count | None = None
    usage: Tokens | None = None
    label: str | None = None
    custom_type: str | None = None
    content: str | list[Block] | None = None
    display: bool | None = None
    result: Compaction | None = None
    entry: Appended | None = None


def subagent_runs(details: Details | None) -> list[SubagentRun]:
    """Return the subagents' runs that a tool's result holds."""
    results = details.results if details and type(details.results) is list else ()
    runs = (it for it in results if type(it) is dict and "task" in it and "agent" in it)
    return [convert(_readable(it, SubagentRun), SubagentRun) for it in runs]


def _relax(entry: dict[str, Any]) -> dict[str, Any]:
    with suppress(BadLine):
        entry["timestamp"] = parse_time(entry.get("timestamp"))
    return _readable(entry, Entry)


def _readable(plain: dict[str, Any], shape: type[Struct]) -> dict[str, Any]:
    """Return an object without its fields, at any depth, that have an unexpected type."""
    kept = {}
    for key, (wanted, inner) in _fields_of(shape).items():
        if key not in plain:
            continue
        value = plain[key]
        if inner and type(value) is dict:
            value = _readable(value, inner)
        elif inner and type(value) is list:
            value = [_readable(it, inner) for it in value if type(it) is dict]
        with suppress(BadLine):
            convert(value, wanted)
            kept[key] = value
    if shape is Tokens:
        kept["hasLostCount"] = has_bad_count(*map(plain.get, _COUNT_KEYS))
        cost = plain.get("cost")
        kept["hasLostCost"] = is_bad_cost(cost.get("total") if type(cost) is dict else cost)
    elif plain.get("usage") and "usage" not in kept:
        kept["usage"] = {"hasLostCount": True}
    return kept


@cache
def _fields_of(shape: type[Struct]) -> dict[str, tuple[Any, type[Struct] | None]]:
    """Return each field's type, and the struct that is part of that type, by the field's key."""
    return {it.encode_name: (it.type, _struct_in(it.type)) for it in fields(shape)}


def _struct_in(wanted: Any) -> type[Struct] | None:
    if isinstance(wanted, type) and issubclass(wanted, Struct):
        return wanted
    return next(filter(None, map(_struct_in, get_args(wanted))), None)


READER = RecordReader(Entry, _relax)
