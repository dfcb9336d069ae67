"""A run's latest events, in plain words, for the feed that merges all runs."""

from collections.abc import Iterable, Iterator
from typing import Literal, get_args

from msgspec import Struct

from traceviz.analysis.actions import Action
from traceviz.analysis.overview.brief import brief, ending_of, error_in, named
from traceviz.model.events import Event, ToolCall, Turn
from traceviz.model.times import elapsed_ms, epoch_ms

Tab = Literal["all", "failures", "subagents"]
TABS: tuple[Tab, ...] = get_args(Tab)
MAX_ENTRIES = 200

_SPEAKERS = {"user": "Prompt", "agent": "Reply"}


class Entry(Struct, array_like=True, gc=False):
    time_ms: int | None
    event_id: str
    # The event's kind, or else `subagent_started` or `subagent_stopped`.
    kind: str
    text: str
    status: str | None = None
    duration_ms: int | None = None


class LatestEntries:
    """An entry is worded only when it is asked for, since most are pushed out before that."""

    def __init__(self) -> None:
        # The most recently changed last.
        self._events: dict[Tab, dict[Event, list[Entry] | None]] = {tab: {} for tab in TABS}
        self._outputs: dict[Event, str] = {}

    def note(self, changed: Iterable[Event], first_new_row: int) -> None:
        everything, failures, subagents = self._events.values()
        for event in sorted(changed, key=_time_order):
            # A turn changes as its tokens do, and that is no news.
            is_old_turn = type(event) is Turn and event.row < first_new_row
            if is_old_turn or event.kind in ("runtime", "thought", "unknown"):
                continue
            _touch(everything, event)
            if event.status == "failed" and event.kind == "tool_call" and event not in failures:
                _touch(failures, event)
            if _is_subagent(event):
                _touch(subagents, event)

    def add_action(self, action: Action) -> None:
        """A failed call's entry gives its error."""
        if action.call.status == "failed":
            self._outputs[action.call] = action.text

    def settle(self) -> None:
        """Word the errors of the calls that are still in the feed, and let go of the outputs."""
        failures = self._events["failures"]
        for call, output in self._outputs.items():
            if call in failures and isinstance(call, ToolCall):
                failures[call] = [_call_entry(call, error_in(output))]
                if call in self._events["all"]:
                    self._events["all"][call] = None
        self._outputs = {}

    def entries(self, tab: Tab) -> list[Entry]:
        """Newest first."""
        events = self._events[tab]
        for event, known in events.items():
            if known is None:
                events[event] = self._worded(event, tab)
        entries = [entry for own in events.values() for entry in own or ()]
        entries.sort(key=lambda entry: entry.time_ms or 0)
        return entries[: -MAX_ENTRIES - 1 : -1]

    def _worded(self, event: Event, tab: Tab) -> list[Entry]:
        if tab == "subagents":
            return list(_subagent_entries(event))
        return self._events["failures"].get(event) or [_entry(event)]


def _time_order(event: Event) -> tuple[float, int]:
    time = event.time if type(event) is Turn else event.end or event.time
    return time.timestamp() if time else 0, event.row


def _touch(events: dict[Event, list[Entry] | None], event: Event) -> None:
    events.pop(event, None)
    events[event] = None
    if len(events) > MAX_ENTRIES:
        del events[next(iter(events))]


def _is_subagent(event: Event) -> bool:
    if isinstance(event, ToolCall):
        return bool(event.children) or event.spawns
    return event.name == "subagent" and event.kind == "notification"


def _entry(event: Event) -> Entry:
    if isinstance(event, ToolCall):
        return _call_entry(event, "")
    time, status = event.time if isinstance(event, Turn) else event.end or event.time, event.status
    took = None
    if isinstance(event, Turn):
        text, status = f"Turn {event.number} started", None
    elif event.kind in ("turn_completed", "turn_failed"):
        text, took = (
            ending_of(event),
            elapsed_ms(event.turn.time if event.turn else None, event.time),
        )
    elif event.kind == "message":
        text = f"{_SPEAKERS[event.name or 'agent']}: {brief(event.preview)}"
    else:
        text = brief(event.preview)
        sort = str(event.name).capitalize()
        text = text if text.startswith(sort) else f"{sort}: {text}"
    return Entry(epoch_ms(time), event.id, event.kind, text, status, took)


def _call_entry(call: ToolCall, error: str) -> Entry:
    text = f"{named(call)}: {error}" if error else named(call)
    time = epoch_ms(call.end or call.time)
    return Entry(time, call.id, call.kind, text, call.status, call.duration_ms)


def _subagent_entries(event: Event) -> Iterator[Entry]:
    """One that works in the background outlives its call, so its last event tells its end."""
    task = brief(event.subject if isinstance(event, ToolCall) else event.preview)
    yield Entry(epoch_ms(event.time), event.id, "subagent_started", task)
    last = event.children[-1] if event.children else event
    if "running" not in (event.status, last.status) and (event.status or event.children):
        end = max(filter(None, (event.end, last.end, last.time)), default=None)
        took = elapsed_ms(event.time, end)
        yield Entry(epoch_ms(end), event.id, "subagent_stopped", task, event.status, took)
