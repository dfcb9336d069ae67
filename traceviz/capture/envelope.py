"""Validates an update and builds the line that holds it: nine keys in order, then `traceviz`."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, UnsetType

from traceviz.errors import TracevizError
from traceviz.limits import FORMAT_VERSION


class TraceUpdate(msgspec.Struct, kw_only=True, rename="camel"):
    """One thing that happened. A dict with the stored keys (`sessionId`) does as well.

    Left out, `timestamp` is the time of the call to `emit`. `None` means that it is not known.
    """

    type: str
    message: Any = None
    session_id: str | None = None
    timestamp: datetime | str | UnsetType | None = UNSET
    usage: Mapping[str, Any] | None = None
    workspace_path: str | None = None
    executor_pid: str | int | None = None
    traceviz: Mapping[str, Any] | None = None


Update = TraceUpdate | Mapping[str, Any]


class InvalidUpdate(TracevizError, ValueError):
    """The update does not fit the trace format."""


_Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]


class _Usage(msgspec.Struct, rename="camel"):
    request_id: str | None = None
    input_tokens: _Count | None = None
    output_tokens: _Count | None = None
    total_tokens: _Count | None = None
    cached_read_tokens: _Count | None = None
    cached_write_tokens: _Count | None = None
    hour: _Count | None = msgspec.field(default=None, name="cachedWrite1hTokens")
    summed: bool | None = None


class _Extension(msgspec.Struct, rename="camel"):
    agent: str | None = None
    model: str | None = None
    title: str | None = None
    url: str | None = None
    parent_call_id: str | None = None
    usage: _Usage | None = None


class _Line(msgspec.Struct, rename="camel", kw_only=True, gc=False):
    """A stored line. The order of these fields is the stored order."""

    type: str
    issue_id: Any = None
    issue_identifier: Any = None
    timestamp: Any = UNSET
    message: Any = None
    usage: Any = None
    workspace_path: Any = None
    session_id: str | None = None
    executor_pid: str | int | None = None
    traceviz: Any = None


LINE_KEYS = frozenset(_Line.__struct_encode_fields__)
_VERSION_ONLY = {"version": FORMAT_VERSION}


def build_line(issue_id: str, issue_identifier: str, update: Update) -> object:
    """Return the line for an update, ready to encode. It shares the update's values."""
    if isinstance(update, TraceUpdate):
        values = msgspec.structs.astuple(update)
        update = dict(zip(update.__struct_encode_fields__, values, strict=True))
    if not isinstance(issue_identifier, str):
        raise InvalidUpdate("the issue identifier must be a string, such as 'ENG-1'")
    try:
        line = msgspec.convert(update, _Line)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise InvalidUpdate(f"not an update: {error}") from None
    if not line.type:
        raise InvalidUpdate("`type` is empty")
    line.issue_id = issue_id
    line.issue_identifier = issue_identifier
    line.timestamp = _timestamp(line.timestamp)
    line.traceviz = _VERSION_ONLY if line.traceviz is None else _extension(line.traceviz)
    if line.usage is not None:
        _check("usage", line.usage, _Usage)
    if line.workspace_path is not None and not hasattr(line.workspace_path, "__fspath__"):
        _check("workspacePath", line.workspace_path, str)
    if isinstance(line.executor_pid, int):
        line.executor_pid = str(line.executor_pid)
    return line


def dropped_update(count: int) -> dict[str, Any]:
    """Build the update that says, in a trace, that `count` others are missing there."""
    return {"type": "updates_dropped", "message": {"count": count}}


def ignored_keys_warning(keys: Iterable[object]) -> str:
    names = ", ".join(sorted(f"{key!r:.40}" for key in keys))
    return f"not stored: {names}; the format has no such key, so put it inside `message`"


def _timestamp(given: object) -> str | None:
    if isinstance(given, str):
        try:
            datetime.fromisoformat(given)
            return given
        except ValueError:
            pass
    elif given is None:
        return None
    elif given is UNSET or isinstance(given, datetime):
        moment = given.astimezone(UTC) if isinstance(given, datetime) else datetime.now(UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    raise InvalidUpdate(
        f"`timestamp` {given!r:.40} is not an ISO 8601 time such as 2026-01-02T03:04:05.678Z"
    )


def _extension(given: Any) -> dict[str, Any]:
    _check("traceviz", given, _Extension)
    extension = {**_VERSION_ONLY, **given}
    if extension["version"] != FORMAT_VERSION:
        raise InvalidUpdate(f"`traceviz.version` must be {FORMAT_VERSION}, or left out")
    return extension | _VERSION_ONLY


def _check(key: str, value: object, form: type) -> None:
    """Validate a value as laxly as readers do: a count may be written as `12.0` or `"12"`."""
    try:
        msgspec.convert(value, form, strict=False)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise InvalidUpdate(f"`{key}` is not valid: {error}") from None


def text_block(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}
