"""What a run is doing, or last did, in plain words."""

from collections.abc import Iterable

from msgspec import Struct

from traceviz.analysis.overview.brief import brief, ending_of, in_ticks, named
from traceviz.model.events import Event, ToolCall, Turn
from traceviz.model.times import epoch_ms
from traceviz.timeline.timeline import Timeline

_WHILE_BUSY = {"agent": "writing a reply", "thought": "thinking"}
# The ACP recorder notes a request in a runtime line, and the answer in a notice.
_PERMISSION_REQUEST = "session/request_permission"


class Activity(Struct, array_like=True, gc=False):
    text: str
    event_id: str | None = None
    # For a wait: when it began.
    since_ms: int | None = None
    # What the run waits on, to follow "waiting on".
    awaited: str | None = None


class ActivityTracker:
    """Follows a run's events, to say at any time what it is doing."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._last: Event | None = None
        # For each session, the request that nothing has followed.
        self._asking: dict[str | None, Event] = {}

    def note(self, new: Iterable[Event], changed: Iterable[Event]) -> None:
        for event in new:
            if _asks_user(event):
                self._asking[event.session] = event
            elif event.kind != "runtime":
                self._asking.pop(event.session, None)
            if event.kind != "runtime" and not _is_old_news(event, self._last):
                self._last = event
        for event in changed if self._asking else ():
            request = self._asking.get(event.session)
            # A call that gets news after the request has had its answer.
            if request and event.kind == "tool_call" and event.stop > request.stop:
                del self._asking[event.session]

    def now(self, *, stale: bool) -> Activity | None:
        busy = self._timeline.sessions.busy
        request = next((self._asking[it.id] for it in busy if it.id in self._asking), None)
        open_calls = [call for session in busy for call in session.open_calls.values()]
        # A subagent's own call is the one to name, not the call that waits for the subagent.
        parents = {call.parent_row for call in open_calls}
        call = next((each for each in open_calls if each.row not in parents), None)
        if stale and busy:
            return Activity(f"abandoned during {named(call)}" if call else "abandoned", _id(call))
        if request is not None:
            return _waiting_for(request, open_calls[-1] if open_calls else None)
        if call is not None:
            return Activity(f"running {named(call)}", call.id, epoch_ms(call.time), named(call))
        return _last_activity(self._last, is_busy=bool(busy)) if self._last else None


def _id(event: Event | None) -> str | None:
    return event.id if event and event.kind != "runtime" else None


def _is_old_news(event: Event, last: Event | None) -> bool:
    """Return whether it is no news: a hook after a turn, or a subagent's line read late."""
    if last is None:
        return False
    if event.name == "hook" and last.kind in ("turn_completed", "turn_failed"):
        return True
    return bool(event.parent_id and event.time and last.time and event.time < last.time)


def _asks_user(event: Event) -> bool:
    if event.kind != "notification":
        return event.kind == "runtime" and event.name == _PERMISSION_REQUEST
    unanswered = event.status in (None, "running") or event.preview.startswith("Permission not")
    return (event.name == "permission" and unanswered) or event.preview.startswith("Waiting for")


def _waiting_for(request: Event, call: ToolCall | None) -> Activity:
    subject = request.preview
    if request.kind == "notification":
        subject = subject.partition(": ")[2] or subject
    if request.name == "notice":
        awaited = f"an answer to {in_ticks(subject)}"
    else:
        is_its_call = call is not None and subject in ("", call.tool, call.title, call.subject)
        awaited = f"permission for {named(call) if call and is_its_call else in_ticks(subject)}"
    event_id = _id(request) or _id(call)
    return Activity(f"waiting on {awaited}", event_id, epoch_ms(request.time), awaited)


def _last_activity(event: Event, *, is_busy: bool) -> Activity:
    if event.kind in ("turn_completed", "turn_failed"):
        text = ending_of(event)
        text = text[0].lower() + text[1:]
    elif isinstance(event, ToolCall):
        text = f"{named(event)} {event.status}"
    elif isinstance(event, Turn) or event.name == "user":
        text = "got a prompt"
    elif event.kind in ("message", "thought"):
        text = _WHILE_BUSY[event.name or "agent"] if is_busy else f"said: {brief(event.preview)}"
    else:
        text = f"{brief(event.name or '')}: {brief(event.preview)}".removesuffix(": ")
        text += " (failed)" if event.status == "failed" else ""
    return Activity(text, event.id)
