"""A run's latest events, in plain words, for the feed that merges all runs."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Literal, get_args

from msgspec import Struct

from traceviz.analysis.overview.brief import brief, ending_of, error_in, named
from traceviz.model.events import Event, ToolCall, Turn
from traceviz.model.times import elapsed_ms, epoch_ms

if TYPE_CHECKING:  # Showing what the index holds imports no parser or rule.
    from traceviz.analysis.actions import Action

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
    session: str | None = None


class LatestEntries:
    """One run's newest entries in each tab. Most are never shown, so they are worded late."""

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

    def add_action(self, action: "Action") -> None:
        """Keep a failed call's output until `settle`, since its entry gives the error."""
        if action.call.status == "failed":
            self._outputs[action.call] = action.text

    def settle(self) -> None:
        """Word the errors of the calls that are still in the feed, and let go of the outputs."""
        failures = self._events["failures"]
        for call, output in self._outputs.items():
            if call in failures:
                failures[call] = [_entry(call, error_in(output))]
                if call in self._events["all"]:
                    self._events["all"][call] = None
        self._outputs = {}

    def entries(self, tab: Tab) -> list[Entry]:
        """Return a tab's entries, newest first."""
        events = self._events[tab]
        for event, known in events.items():
            if known is None and tab == "subagents":
                events[event] = list(_subagent_entries(event))
            elif known is None:
                events[event] = self._events["failures"].get(event) or [_entry(event)]
        entries = [entry for own in events.values() for entry in own or ()]
        entries.sort(key=lambda entry: entry.time_ms or 0)
        return entries[: -MAX_ENTRIES - 1 : -1]


def _time_of(event: Event) -> datetime | None:
    return event.time if type(event) is Turn else event.end or event.time


def _time_order(event: Event) -> tuple[float, int]:
    return time.timestamp() if (time := _time_of(event)) else 0, event.row


def _touch(events: dict[Event, list[Entry] | None], event: Event) -> None:
    events.pop(event, None)
    events[event] = None
    if len(events) > MAX_ENTRIES:
        del events[next(iter(events))]


def _is_subagent(event: Event) -> bool:
    if isinstance(event, ToolCall):
        return bool(event.children) or event.spawns
    return event.name == "subagent" and event.kind == "notification"


def _entry(event: Event, error: str = "") -> Entry:
    status, took = event.status, None
    if isinstance(event, ToolCall):
        text, took = f"{named(event)}: {error}" if error else named(event), event.duration_ms
    elif isinstance(event, Turn):
        text, status = f"Turn {event.number} started", None
    elif event.kind in ("turn_completed", "turn_failed"):
        text = ending_of(event)
        took = elapsed_ms(event.turn.time if event.turn else None, event.time)
    elif event.kind == "message":
        text = f"{_SPEAKERS[event.name or 'agent']}: {brief(event.preview)}"
    else:
        text = brief(event.preview)
        sort = str(event.name).capitalize()
        text = text if text.startswith(sort) else f"{sort}: {text}"
    return Entry(epoch_ms(_time_of(event)), event.id, event.kind, text, status, took, event.session)


def _subagent_entries(event: Event) -> Iterator[Entry]:
    """Yield a subagent's start and stop. It can outlive its call, so its last event counts."""
    task = brief(event.subject if isinstance(event, ToolCall) else event.preview)
    yield Entry(epoch_ms(event.time), event.id, "subagent_started", task, session=event.session)
    last = event.children[-1] if event.children else event
    if "running" not in (event.status, last.status) and (event.status or event.children):
        end = max(filter(None, (event.end, last.end, last.time)), default=None)
        took = elapsed_ms(event.time, end)
        facts = task, event.status, took, event.session
        yield Entry(epoch_ms(end), event.id, "subagent_stopped", *facts)
