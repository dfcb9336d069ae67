"""Groups a run's events and requests into ATIF's steps. It needs none of their text."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from traceviz.model.events import Event, ToolCall, Turn
from traceviz.model.provenance import Provenance, numbering_of
from traceviz.model.requests import Request
from traceviz.model.updates import Spent, Update
from traceviz.timeline.timeline import Timeline


class PlacedRequest(NamedTuple):
    """A request, with the position of its first report and whether it may be several."""

    request: Request
    position: int
    summed: bool


class Step(Struct, eq=False):
    """One step. An agent's has a thought, a message and calls, in that order and each optional."""

    source: Literal["system", "user", "agent"]
    events: list[Event] = field(default_factory=list)
    requests: list[PlacedRequest] = field(default_factory=list)
    starts_turn: Turn | None = None
    ends_turn: Event | None = None
    # Whether its event lies under a turn, as a subagent that no call started does.
    aside: bool = False


class RequestPlaces:
    """Listens to a run being read, for what the timeline does not keep of each request."""

    def __init__(self) -> None:
        self.places: list[tuple[int, bool]] = []
        self._ids: set[str | None] = set()

    def __call__(self, updates: list[Update]) -> None:
        for it in updates:
            if type(it) is Spent and (it.request_id is None or it.request_id not in self._ids):
                self._ids.add(it.request_id)
                self.places.append((it.start, it.summed))


class Outline:
    """Gives the steps of a run's main agent, and those of each subagent."""

    def __init__(self, timeline: Timeline, places: RequestPlaces) -> None:
        self._rows = timeline.rows
        # By the row of the event that their subagent is nested under, or None for the main agent.
        self._requests: dict[int | None, list[PlacedRequest]] = defaultdict(list)
        for request, place in zip(timeline.requests.all, places.places, strict=True):
            owner = None if request.owner_row in self._rows.turns else request.owner_row
            self._requests[owner].append(PlacedRequest(request, *place))

    def main_steps(self) -> list[Step]:
        steps = _steps_of(_by_session(self._rows.top_level))
        asides = [it for turn in self._rows.turns.values() for it in turn.children or ()]
        steps += (Step("system", [event], aside=True) for event in asides)
        return _with_requests(steps, self._requests[None])

    def renumbered(self, export: Provenance) -> Provenance:
        """Return an export's findings and numbering by the events' order in the trajectory."""
        events = _by_session(self._rows.top_level)
        order = {str(it.index): n for n, it in enumerate(events)}

        def moved(event_id: str) -> str:
            first, dot, rest = event_id.partition(".")
            return f"{order.get(first, first)}{dot}{rest}"

        findings = tuple(
            replace(
                it,
                first_event=moved(it.first_event),
                last_event=moved(it.last_event),
                last_change_event=it.last_change_event and moved(it.last_change_event),
            )
            for it in export.findings
        )
        full_run = export.full_run and replace(
            export.full_run,
            events=numbering_of(enumerate(it.source_index for it in events)),
            turns=numbering_of(
                enumerate((it.source_number for it in events if isinstance(it, Turn)), 1)
            ),
        )
        return replace(export, findings=findings, full_run=full_run)

    def steps_under(self, event: Event) -> list[Step]:
        """Return the steps of the subagent or script that an event holds, if any."""
        return _with_requests(_steps_of(event.children or ()), self._requests.get(event.row, []))

    def has_steps_under(self, event: Event) -> bool:
        return bool(event.children) or event.row in self._requests


def _by_session(events: Sequence[Event]) -> list[Event]:
    """Put sessions that ran at once one after another, since a trajectory is one conversation."""
    sessions: dict[str | None, list[Event]] = defaultdict(list)
    session = None
    for event in events:
        session = event.session or session
        sessions[session].append(event)
    return [event for own in sessions.values() for event in own]


def _steps_of(events: Sequence[Event]) -> list[Step]:
    steps: list[Step] = []
    turn: Turn | None = None  # One that has begun, and has no step yet.
    for event in events:
        last = steps[-1] if steps and turn is None and steps[-1].ends_turn is None else None
        if isinstance(event, Turn):
            if turn:
                steps.append(Step("system", starts_turn=turn))
            turn = event
            continue
        if event.kind == "turn_completed" and last:
            last.ends_turn = event
        elif event.kind in ("turn_completed", "turn_failed"):
            steps.append(Step("system", [event], starts_turn=turn, ends_turn=event))
        elif last and last.source == "agent" and _continues(last.events[-1], event):
            last.events.append(event)
        else:
            steps.append(Step(_source_of(event), [event], starts_turn=turn))
        turn = None
    return [*steps, Step("system", starts_turn=turn)] if turn else steps


def _source_of(event: Event) -> Literal["system", "user", "agent"]:
    if event.kind == "message" and event.name == "user":
        return "user"
    return "agent" if event.kind in ("message", "thought", "tool_call") else "system"


def _continues(last: Event, event: Event) -> bool:
    """Return whether an event belongs to the same response of the model as the last."""
    if isinstance(event, ToolCall):  # It does unless it came after the last call's result.
        return not isinstance(last, ToolCall) or last.stop > event.spans[0][0]
    return last.kind == "thought" and event.kind == "message" and event.name == "agent"


def _with_requests(steps: list[Step], requests: list[PlacedRequest]) -> list[Step]:
    """Give each request to the agent step in which it was reported, within its own turn."""
    by_turn: dict[int | None, list[Step]] = defaultdict(list)
    for step in sorted(steps, key=_position_of):
        if step.source == "agent":
            turn = step.events[0].turn if step.events[0].parent_row is None else None
            by_turn[turn.row if turn else None].append(step)
    starts = {step.starts_turn.row: step for step in steps if step.starts_turn}
    # Only an agent step may have metrics, so a turn in which the model said nothing gets one.
    silent: dict[Step | None, Step] = {}
    for placed in requests:
        row = placed.request.owner_row if placed.request.owner_row in starts else None
        if by_turn[row]:
            _step_for(placed, by_turn[row]).requests.append(placed)
        else:
            first = None if row is None else starts[row]
            silent.setdefault(first, Step("agent")).requests.append(placed)
    complete = [silent[None]] if None in silent else []
    for step in steps:
        complete += [step, silent[step]] if step in silent else [step]
    return complete


def _step_for(placed: PlacedRequest, steps: list[Step]) -> Step:
    index = bisect_right(steps, placed.position, key=_position_of)
    before, time = steps[max(0, index - 1)], placed.request.time
    # A report can come just ahead of its response, and then has the same time.
    if time and index < len(steps) and _time_of(steps[index]) == time != _time_of(before):
        return steps[index]
    return before


def _position_of(step: Step) -> int:
    return step.events[0].spans[0][0] if step.events else 0


def _time_of(step: Step) -> object:
    return step.events[0].time if step.events else None
