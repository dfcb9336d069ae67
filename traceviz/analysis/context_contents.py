"""Estimates what filled the context, from the length of each event's text.

No agent records the tokens of one output or prompt. An agent may record more output than it
gives the model, so an estimate is cut to the growth of the context over the next few requests.

The rate was fitted on 51 of one team's Claude Code sessions. In the other 102, the estimate divided
by the recorded growth was:

    Compared                                  Count   Median   10th to 90th percentile
    From one request to the next              6,651   1.00     0.75 to 1.17
    The same, where it grew by over 2,000       817   0.99     0.78 to 1.12
    A session that grew by over 5,000            96   0.97     0.89 to 1.06

Other models cut text differently, and text that a transcript leaves out is not counted. Seven
public sessions of four formats came to between 0.5 and 1.4.
"""

import json
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import pairwise
from operator import attrgetter
from typing import Literal, NamedTuple

from traceviz.agents.tool_inputs import path_of
from traceviz.analysis.context_sizes import Stretch
from traceviz.limits import MIB
from traceviz.model.events import Event, ToolCall
from traceviz.timeline.bodies import Bodies, Body

# Fitted to the growth between requests in real Claude Code sessions.
_BYTES_PER_TOKEN = 3
_TOKENS_AROUND_A_CALL = 80
# What a screenshot costs, roughly. Its size in bytes says little.
_TOKENS_PER_IMAGE = 1500
# An event's text has reached the model within so many readings, whichever agent wrote it.
_READINGS_TO_ARRIVE = 3
# In a run with more than this, only the events with the longest lines are decoded.
MAX_DECODED_BYTES = 32 * MIB
_FEWEST_DECODED = 16

Source = Literal["outputs", "files", "prompts", "inputs", "replies", "notices"]


class Item(NamedTuple):
    """The estimated tokens that an event brought in. A call has its input and its output."""

    source: Source
    tokens: int
    event: Event
    # For the source "files", the one that was read.
    path: str = ""


class FileReads(NamedTuple):
    """All the reads of one file, largest first."""

    path: str
    tokens: int
    reads: list[Item]


class Contents(NamedTuple):
    """The estimates for some stretches, and how many of their events they cover."""

    items: list[Item]
    measured: int
    events: int

    @property
    def totals(self) -> list[tuple[Source, int]]:
        totals = Counter[Source]()
        for item in self.items:
            totals[item.source] += item.tokens
        return totals.most_common()

    def largest(self, source: Source, count: int) -> list[Item]:
        own = (item for item in self.items if item.source == source)
        return nlargest(count, own, attrgetter("tokens"))

    def largest_files(self, count: int) -> list[FileReads]:
        by_path: dict[str, list[Item]] = defaultdict(list)
        for item in self.largest("files", len(self.items)):
            by_path[item.path].append(item)
        files = (FileReads(p, sum(it.tokens for it in own), own) for p, own in by_path.items())
        return nlargest(count, files, attrgetter("tokens"))


class Estimator:
    """Estimates the contents of a run's stretches, decoding no event twice."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._known: dict[Event, list[Item]] = {}

    def contents(self, stretches: Sequence[Stretch]) -> Contents:
        events = [event for stretch in stretches for event in stretch.events]
        chosen = set(self._within_budget(events))
        unknown = sorted(chosen - self._known.keys(), key=attrgetter("row"))
        for batch in self._bodies.batches(unknown):
            for event, body in zip(batch, self._bodies.of_each(batch), strict=True):
                self._known[event] = [item for item in _items_of(event, body) if item.tokens]
        items = [
            _held_to_growth(item, stretch)
            for stretch in stretches
            for event in stretch.events
            if event in chosen
            for item in self._known[event]
        ]
        return Contents(items, len(chosen), len(events))

    def _within_budget(self, events: list[Event]) -> list[Event]:
        """Return all the events or the longest. Prompts have a share, so that calls leave room."""
        size = self._bodies.size
        if sum(map(size, events)) <= MAX_DECODED_BYTES:
            return events
        prompts = [event for event in events if _is_prompt(event)]
        others = [event for event in events if not _is_prompt(event)]
        chosen = []
        for own, room in ((prompts, MAX_DECODED_BYTES // 8), (others, MAX_DECODED_BYTES)):
            for rank, event in enumerate(sorted(own, key=size, reverse=True)):
                room -= size(event)
                if room < 0 and rank >= _FEWEST_DECODED:
                    break
                chosen.append(event)
        return chosen


def _is_prompt(event: Event) -> bool:
    return event.kind == "message" and event.name == "user"


def _file_read(call: ToolCall, body: Body) -> str:
    """Return the path of the one file that a call has read, or nothing."""
    if call.tool_kind != "read" or call.status != "completed" or len(call.paths) > 1:
        return ""
    return call.file_key(call.paths[0] if call.paths else path_of(body.data) or "")


def _tokens(text: str | None) -> int:
    return -(-len((text or "").encode(errors="replace")) // _BYTES_PER_TOKEN)


def _items_of(event: Event, body: Body) -> Iterator[Item]:
    images = _TOKENS_PER_IMAGE * len(body.images)
    if isinstance(event, ToolCall):
        given = "" if body.data is None else json.dumps(body.data, ensure_ascii=False, default=str)
        given = given or "".join((it.old_text or "") + (it.new_text or "") for it in body.diffs)
        yield Item("inputs", _tokens(given) + _TOKENS_AROUND_A_CALL, event)
        path = _file_read(event, body)
        yield Item("files" if path else "outputs", _tokens(body.output) + images, event, path)
    elif event.kind != "notification":
        source: Source = "prompts" if _is_prompt(event) else "replies"
        yield Item(source, _tokens(body.text) + images, event)
    elif event.name in ("compaction", "command", "notice", "subagent"):
        yield Item("notices", _tokens(body.text) + _tokens(body.output), event)


def _held_to_growth(item: Item, stretch: Stretch) -> Item:
    """Cut an estimate to the growth around it: an agent may record more than it gives the model."""
    readings = stretch.readings
    after = bisect_right(readings, item.event.row, key=attrgetter("rows_before"))
    if isinstance(item.event, ToolCall):
        after = max(1, after)  # The first request's own call may be written before its size is.
    sizes = [it.used for it in readings[max(0, after - 1) : after + _READINGS_TO_ARRIVE]]
    is_known = len(sizes) > _READINGS_TO_ARRIVE and all(a < b for a, b in pairwise(sizes))
    return item._replace(tokens=min(item.tokens, sizes[-1] - sizes[0])) if is_known else item
