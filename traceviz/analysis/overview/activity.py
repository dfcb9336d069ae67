"""What a run is doing, or last did, in plain words."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec import Struct

from traceviz.analysis.overview.brief import brief, ending_of, in_ticks, named
from traceviz.model.events import Event, ToolCall, Turn
from traceviz.model.times import epoch_ms

if TYPE_CHECKING:  # Showing what the index holds imports no parser or rule.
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


class Waiting(Struct, array_like=True, gc=False):
    """A wait for a person."""

    # What for, to follow "waiting on".
    awaited: str
    event_id: str | None
    since_ms: int | None
    session: str | None
    # The id that the agent gave the call, which a copy of the session has too.
    call_key: str | None

    @property
    def activity(self) -> Activity:
        return Activity(f"waiting on {self.awaited}", self.event_id, self.since_ms, self.awaited)


class ActivityTracker:
    """Follows a run's events, to say at any time what it is doing."""

    def __init__(self, timeline: "Timeline") -> None:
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

    def waits(self) -> list[Waiting]:
        """Return what each busy session needs from a person, if anything."""
        waits = []
        for session in self._timeline.sessions.busy:
            calls = (it for it in self._timeline.calls.waiting if it.session == session.id)
            if call := next(calls, None):
                waits.append(_wait_of_call(call))
            elif request := self._asking.get(session.id):
                waits.append(_wait_of_request(request, list(session.open_calls.values())))
        return waits

    def now(self, *, stale: bool) -> Activity | None:
        busy = self._timeline.sessions.busy
        open_calls = [call for session in busy for call in session.open_calls.values()]
        # A subagent's own call is the one to name, not the call that waits for the subagent.
        parents = {call.parent_row for call in open_calls}
        call = next((each for each in open_calls if each.row not in parents), None)
        if stale and busy:
            return Activity(f"abandoned during {named(call)}" if call else "abandoned", _id(call))
        if wait := next(iter(self.waits()), None):
            return wait.activity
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


def _wait_of_call(call: ToolCall) -> Waiting:
    if call.waits_for == "question":
        awaited = f"an answer to {in_ticks(call.subject) if call.subject else 'a question'}"
    else:
        awaited = (
            "approval of a plan" if call.waits_for == "plan" else f"permission for {named(call)}"
        )
    return Waiting(awaited, call.id, epoch_ms(call.time), call.session, call.key)


def _wait_of_request(request: Event, open_calls: list[ToolCall]) -> Waiting:
    subject = request.preview
    if request.kind == "notification":
        subject = subject.partition(": ")[2] or subject
    its_calls = [it for it in open_calls if subject in ("", it.tool, it.title, it.subject)]
    call = next(reversed(its_calls or open_calls), None)
    if request.name == "notice":
        awaited = f"an answer to {in_ticks(subject)}"
    else:
        awaited = f"permission for {named(call) if call and its_calls else in_ticks(subject)}"
    event_id = _id(request) or _id(call)
    key = call.key if call else None
    return Waiting(awaited, event_id, epoch_ms(request.time), request.session, key)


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
