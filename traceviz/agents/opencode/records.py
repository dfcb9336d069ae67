"""A session and its subagents, as one series of records.

Each record is placed at the time when OpenCode had written it. So the series only grows at its
end while the session runs, also with subagents working side by side. What is about to get a record
before it is held back, though only briefly, since OpenCode may have been killed just then.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from math import inf
from time import time_ns
from typing import NamedTuple

from msgspec import to_builtins

from traceviz.agents.opencode import messages as of_message
from traceviz.agents.opencode.objects import Json, Message, Part, Session, text
from traceviz.agents.opencode.subagents import Subagents
from traceviz.agents.opencode.wire import Record

# Yields the parts of each of the messages, in their order.
PartsOf = Callable[[Sequence[Message]], Iterable[list[Part]]]
# Gives the id of the session that wrote a message at that time, and did not copy it.
AuthorAt = Callable[[int], str | None]

# The longest pause between two requests of one turn.
_BETWEEN_REQUESTS_MS = 500
_LONGEST_HOLD_MS = 10_000


class _Placed(NamedTuple):
    """A message, with what its neighbours say of it."""

    time: int
    message: Message
    # For a prompt, whether the agent was at work. For a request, whether its turn went on.
    is_mid_turn: bool
    is_over: bool


def records_of_session(
    family: Sequence[Session],
    messages: Sequence[Message],
    parts_of: PartsOf,
    author_at: AuthorAt | None = None,
    *,
    title: str | None = None,
) -> Iterator[Json]:
    """Yield the records of the first session, with those of the others as its subagents.

    A store gives no `title`: its list has that, so that renaming a session changes no record.
    """
    root = family[0]
    by_session: dict[str, list[Message]] = defaultdict(list)
    copied = []
    for message in messages:
        # A fork begins with copies of another session's messages, which are older than itself.
        if message.session_id == root.id and 0 < (message.created or 0) < (root.created or 0):
            copied.append(message.created or 0)
        else:
            by_session[message.session_id].append(message)
    header = Record("session", root.created, root.id, text=title or "", version=root.version)
    header.directory = root.directory
    header.forked_from = author_at(max(copied)) if copied and author_at else None
    yield to_builtins(header)
    for session in family:
        if session.problem:
            yield to_builtins(of_message.unreadable(session.id, session.problem))
    placed = [it for session in family for it in _place(session, by_session[session.id])]
    placed.sort(key=lambda it: it.time)
    yield from map(to_builtins, _Merger(family).merge(placed, parts_of))
    for message in messages:
        if message.id == root.reverted_from and message.created:
            yield to_builtins(Record("undo", data=message.created))


def _place(session: Session, messages: list[Message]) -> Iterator[_Placed]:
    times, time = {}, session.created or 0
    for message in sorted(messages, key=lambda it: it.id):
        time = times[message.id] = message.created or time
    ordered = sorted(messages, key=lambda it: (times[it.id], it.id))
    requests = [it for it in ordered if it.role != "user"]
    done = 0
    for place, message in enumerate(ordered):
        time = times[message.id]
        if message.role == "user":
            is_queued = done > 0 and _was_at_work(requests[done - 1], time, done == len(requests))
            yield _Placed(time, message, is_queued, True)
            continue
        done += 1
        after = ordered[place + 1] if place + 1 < len(ordered) else None
        goes_on = after is not None and (
            after.role != "user" or times[after.id] < (message.completed or 0)
        )
        yield _Placed(time, message, goes_on, bool(message.completed) or done < len(requests))


def _was_at_work(request: Message, time: int, is_last: bool) -> bool:
    if request.completed is None:
        return is_last  # Otherwise OpenCode was killed during it.
    return time < request.completed + _BETWEEN_REQUESTS_MS * (request.finish == "tool-calls")


class _Merger:
    """Puts the records of overlapping messages in order, holding only those that overlap."""

    def __init__(self, family: Sequence[Session]) -> None:
        self._subagents = Subagents(family)
        self._waiting: list[tuple[int, int, Record]] = []
        self._numbers = count()
        self._call_ids: set[str] = set()
        # The prompts that stand for a command that the person ran.
        self._commands: set[str] = set()
        self._now = time_ns() // 1_000_000
        self._held_from: float = inf

    def merge(self, placed: list[_Placed], parts_of: PartsOf) -> Iterator[Record]:
        for each, parts in zip(placed, parts_of([it.message for it in placed]), strict=True):
            yield from self._due(each.time)
            self._add(each, parts)
        yield from self._due(inf)

    def _due(self, time: float) -> Iterator[Record]:
        while self._waiting and self._waiting[0][0] <= min(time, self._held_from - 1):
            yield heappop(self._waiting)[2]

    def _is_under_way(self, placed: _Placed, time: int) -> bool:
        """Return whether OpenCode is still writing a message that it added to at that time."""
        return not placed.is_over and 0 <= self._now - time < _LONGEST_HOLD_MS

    def _add(self, placed: _Placed, given: list[Part]) -> None:
        message = placed.message
        parts, records = of_message.split_readable(given)
        if message.problem:
            records.append(of_message.unreadable(message.id, message.problem))
        timed = [(placed.time, it) for it in records]
        if not of_message.is_from_user(message, parts):
            timed += self._request(placed, parts)
        elif of_message.announces_command(parts):
            self._commands.add(message.id)
        else:
            said = of_message.user_records(message, parts, queued=placed.is_mid_turn)
            timed += [(placed.time, it) for it in said]
        if not timed:
            return
        parent, earliest, heading = self._subagents.place(message, placed.time, timed[0][1].text)
        if heading:
            heappush(self._waiting, (placed.time, next(self._numbers), heading))
        for time, record in timed:
            record.parent = parent
            heappush(self._waiting, (max(time, earliest), next(self._numbers), record))

    def _request(self, placed: _Placed, parts: dict[str, Json]) -> list[tuple[int, Record]]:
        message, by_user = placed.message, placed.message.prompt_id in self._commands
        timed: list[tuple[int, Record]] = []
        # The time of the last part's start, and of the last thing to end.
        latest = last_end = placed.time
        awaits_text = False
        for part_id, part in parts.items():
            awaits_text |= of_message.is_being_said(part)
            own = of_message.part_records(message, part_id, part, is_over=placed.is_over)
            if not own:
                continue
            first = own[0]
            latest = max(latest, first.at or 0)
            if first.opencode == "call":
                self._name_call(own, part, by_user=by_user)
                self._subagents.note_call(message.session_id, first, part, latest)
                # A text can be closed only after the call that follows it has begun.
                timed = [(min(at, latest) if it.until else at, it) for at, it in timed]
                if awaits_text and self._is_under_way(placed, latest):
                    self._held_from = min(self._held_from, latest)
            for record in own:
                record.at = record.at or (latest if message.created else None)
                time = max(latest, record.until or record.at or 0)
                timed.append((time, record))
                last_end = max(last_end, time)
        if by_user:
            return timed
        is_early = self._is_under_way(placed, last_end)
        closing = [] if is_early else list(of_message.usage_records(message, parts))
        if end := of_message.ending(message, [it for _, it in timed], goes_on=placed.is_mid_turn):
            closing.append(end)
        for record in closing:
            record.at = record.at or (last_end if message.created else None)
            timed.append((max(last_end, record.at or 0, message.completed or 0), record))
        return timed

    def _name_call(self, records: list[Record], part: Json, *, by_user: bool) -> None:
        """Give a call the model's id for it. Some models reuse ids: the part's own then stays."""
        call_id = text(part.get("callID"))
        for record in records:
            record.by_user = by_user
            if call_id and call_id not in self._call_ids:
                record.id = call_id
        self._call_ids.add(call_id)
