"""One message and its parts, as records.

A record holds only what OpenCode will not change again, so a call is two: its start and its end.
"""

from collections.abc import Iterator
from typing import Any

from traceviz.agents.json_lines import BAD_COUNT, BadLine, check_nesting
from traceviz.agents.opencode.objects import (
    Json,
    Message,
    Part,
    error_text,
    fields,
    items,
    text,
    time_of,
)
from traceviz.agents.opencode.tokens import loses_count, tokens_of
from traceviz.agents.opencode.tools import kind_of, stops_the_turn
from traceviz.agents.opencode.wire import Record
from traceviz.agents.recorded_cost import BAD_COST, dollars_in, is_bad_cost

# The whole of the message that OpenCode writes before a command that the person ran.
_USER_COMMAND = "The following tool was executed by the user"
# OpenCode runs this tool, with success, in place of one that is unknown or has bad arguments.
_INVALID = "invalid"
_BOOKKEEPING = ("step-start", "step-finish", "snapshot", "patch", "agent")
_USER_PARTS = ("text", "file", "compaction", "subtask")
# The rest of a result's metadata repeats the output, or holds whole files.
_METADATA = ("exit", "answers", "diff", "filepath", "exists")
_FILE_METADATA = ("filePath", "movePath", "type", "diff", "patch")


def unreadable(object_id: str, cause: object) -> Record:
    return Record("unreadable", text=f"{object_id}: {cause}")


def split_readable(parts: list[Part]) -> tuple[dict[str, Json], list[Record]]:
    """Return the parts that can be read, by id, and a record for each that cannot."""
    readable, lost = {}, []
    for part_id, data in parts:
        try:
            if isinstance(data, BadLine):
                raise data
            check_nesting(data)
            readable[part_id] = data
        except BadLine as error:
            lost.append(unreadable(part_id, error))
    return readable, lost


def is_from_user(message: Message, parts: dict[str, Json]) -> bool:
    """Return whether it is in the user's name. With no role, its parts tell."""
    if message.role:
        return message.role == "user"
    return all(it.get("type") in _USER_PARTS for it in parts.values())


def announces_command(parts: dict[str, Json]) -> bool:
    return any(it.get("synthetic") and it.get("text") == _USER_COMMAND for it in parts.values())


def user_records(message: Message, parts: dict[str, Json], *, queued: bool) -> Iterator[Record]:
    at = message.created
    typed: list[str] = []
    added: list[str] = []
    for part in parts.values():
        kind = part.get("type")
        if kind == "text":
            is_typed = not (part.get("synthetic") or part.get("ignored"))
            (typed if is_typed else added).append(text(part.get("text")))
        elif kind == "compaction":
            yield Record(
                "compaction", at, message.id, name="auto" if part.get("auto") else "manual"
            )
        elif kind == "subtask":
            command = text(part.get("command"))
            said = f"/{command}" if command else text(part.get("prompt"))
            yield Record("prompt", at, text=said, queued=queued)
        elif kind != "file" and kind not in _BOOKKEEPING:
            yield Record("other", at, name=text(kind), data=part)
    images = _images(list(parts.values()))
    if any(typed) or images:
        yield Record("prompt", at, text="\n\n".join(typed), images=images, queued=queued)
    elif any(added):
        yield Record("note", at, text="\n\n".join(added))


def is_being_said(part: Json) -> bool:
    """Return whether it is a text or a thought whose words OpenCode has yet to write."""
    is_open = time_of(part, "start") and not time_of(part, "end")
    return bool(is_open) and part.get("type") in ("text", "reasoning") and not part.get("text")


def part_records(message: Message, part_id: str, part: Json, *, is_over: bool) -> list[Record]:
    """Return the records of one of the agent's parts. `is_over` if its message is."""
    kind = part.get("type")
    if kind in ("text", "reasoning"):
        said, start, end = text(part.get("text")), time_of(part, "start"), time_of(part, "end")
        if not said.strip():
            return []
        if message.is_summary and kind == "text":
            return [Record("summary", end or start, message.prompt_id, text=said)]
        label = "note" if part.get("synthetic") else kind
        return [Record(label, start, text=said, until=end, is_summary=message.is_summary)]
    if kind == "tool":
        is_pending = fields(part.get("state")).get("status") == "pending"
        return [] if is_pending and not is_over else _call_records(part_id, part)
    if kind == "retry":
        return [Record("retry", time_of(part, "created"), text=error_text(part.get("error")))]
    if kind == "file" and (images := _images([part])):
        return [Record("text", images=images)]
    return [] if kind in _BOOKKEEPING else [Record("other", name=text(kind), data=part)]


def usage_records(message: Message, parts: dict[str, Json]) -> Iterator[Record]:
    """Yield the message's request. One that made several keeps only the last one's tokens."""
    steps = [it for it in parts.values() if it.get("type") == "step-finish" and it.get("tokens")]
    spent = [(it["tokens"], it.get("cost")) for it in steps]
    # The message and its only step say the same, so either can stand in for the other.
    is_whole = tokens_of(message.tokens) and not loses_count(message.tokens)
    if not steps or (len(steps) == 1 and is_whole):
        is_priced = not steps or dollars_in(message.cost) is not None or spent[0][1] is None
        spent = [(message.tokens, message.cost if is_priced else spent[0][1])]
    if any(loses_count(recorded) for recorded, _ in spent):
        yield unreadable(message.id, BAD_COUNT)
    if any(is_bad_cost(cost) for _, cost in spent):
        yield unreadable(message.id, BAD_COST)
    for number, (recorded, cost) in enumerate(spent):
        if tokens := tokens_of(recorded):
            key = f"{message.id}/{number}" if number else message.id
            usage = Record(
                "usage", None, key, name=message.model, tokens=tokens, cost=dollars_in(cost) or 0
            )
            usage.is_summary = message.is_summary
            yield usage


def ending(message: Message, records: list[Record], *, goes_on: bool) -> Record | None:
    """Return the end that the message puts to its turn, if it does."""
    at = message.completed
    if message.error:
        is_abort = fields(message.error).get("name") == "MessageAbortedError"
        kind = "aborted" if is_abort else "error"
        record = Record(kind, at, text=error_text(message.error), is_summary=message.is_summary)
        record.id = message.prompt_id
        return record
    if at is None or goes_on or message.is_summary:
        return None
    if any(it.failed and stops_the_turn(it.text) for it in records):
        return Record("refused", at)
    has_calls = any(it.opencode == "call" for it in records)
    if message.finish == "tool-calls" or (has_calls and message.finish in ("", "unknown")):
        return None
    return Record("finished", at, name=message.finish)


def _call_records(part_id: str, part: Json) -> list[Record]:
    state, tool = fields(part.get("state")), text(part.get("tool"))
    status, given = state.get("status"), state.get("input")
    start = Record("call", time_of(state, "start"), part_id, name=tool, data=given)
    if tool == _INVALID:
        start.name = text(fields(given).get("tool")) or tool
    if status not in ("completed", "error"):
        return [start]
    end = Record("result", time_of(state, "end"), part_id, name=tool, failed=status == "error")
    metadata = fields(state.get("metadata"))
    said = (metadata.get("output"), state.get("error")) if end.failed else (state.get("output"),)
    end.text = "\n\n".join(filter(None, map(text, said)))
    end.images, end.metadata = _images(state.get("attachments")), _needed(metadata)
    if tool == _INVALID:
        end.name, end.failed = start.name, True
    elif kind_of(tool) == "edit" and (metadata.get("diff") or metadata.get("filepath")):
        end.data = given
    return [start, end]


def _needed(metadata: Json) -> Json:
    kept = {name: metadata[name] for name in _METADATA if name in metadata}
    if path := fields(metadata.get("filediff")).get("file"):
        kept["filepath"] = path
    if files := [it for it in items(metadata.get("files")) if type(it) is dict]:
        kept["files"] = [{name: it[name] for name in _FILE_METADATA if name in it} for it in files]
    return kept


def _images(files: Any) -> list[str]:
    urls = (text(fields(it).get("url")) for it in items(files))
    return [url for url in urls if url.startswith("data:image/")]
