"""Works out what a slice carries of the full run: its findings, its health and its numbers."""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from traceviz.analysis.carried import bare, text_of
from traceviz.model.diagnosis import Finding
from traceviz.model.events import Event, ToolCall, Turn
from traceviz.model.provenance import (
    CarriedFinding,
    FindingText,
    FullRun,
    SourceFinding,
    numbering_of,
)
from traceviz.run import Run


class SliceOrigin:
    """Relates a slice to the run that it was cut from, which may itself be a slice.

    `chosen` are the events that were asked for, and `kept` those with their turns' frames.
    """

    def __init__(self, run: Run, sliced: Run, chosen: list[Event], kept: Iterable[Event]) -> None:
        self._run = run
        self._diagnosis = run.diagnosis()
        self._copies = _copies_of(kept, sliced.events)
        self._chosen = [it.index for it in chosen if it.index in self._copies]

    def full_run(self) -> FullRun:
        export = self._run.timeline.info.export
        earlier = export and export.full_run
        pairs = [(copy, self._run.events[index]) for index, copy in self._copies.items()]
        events = ((copy.index, it.source_index if earlier else it.index) for copy, it in pairs)
        turns = (
            (copy.number, it.source_number if earlier else it.number)
            for copy, it in pairs
            if isinstance(copy, Turn) and isinstance(it, Turn)
        )
        findings = tuple(
            SourceFinding(it.kind, it.severity, it.first_event, it.last_event)
            for it in self._diagnosis.findings
        )
        whole = earlier or FullRun(findings, self._diagnosis.health.score)
        return replace(whole, events=numbering_of(events), turns=numbering_of(turns))

    def findings(self, redacted: Callable[[], list[Finding]]) -> tuple[CarriedFinding, ...]:
        """Return the findings that reach into the slice, at the slice's own events.

        A finding quotes text cut short, in which a secret may no longer be recognised. So its
        words are those of the same finding among the `redacted` ones, or it goes without.
        """
        numbered = enumerate(self._diagnosis.findings, 1)
        inside = [(number, it) for number, it in numbered if self._reaches_in(it)]
        texts: dict[object, deque[FindingText]] = defaultdict(deque)
        for each in redacted() if inside else ():
            texts[each.kind, each.first_event, each.last_event].append(text_of(each))
        carried = []
        for number, each in inside:
            same = texts[each.kind, each.first_event, each.last_event]
            text = same.popleft() if same else None
            if text and not self._id_of(each.last_event):
                text.evidence = ""  # It is the output of an event that was left out.
            low, high = sorted(map(_root, (each.first_event, each.last_event)))
            first = self._copies[self._chosen[bisect_left(self._chosen, low)]]
            last = self._copies[self._chosen[bisect_right(self._chosen, high) - 1]]
            own = bare(each)
            carried.append(
                replace(
                    own,
                    first_event=self._id_of(each.first_event) or first.id,
                    last_event=self._id_of(each.last_event) or last.id,
                    last_change_event=each.last_change_event
                    and self._id_of(each.last_change_event),
                    text=text,
                    number=own.number or number,
                )
            )
        return tuple(carried)

    def _reaches_in(self, finding: Finding) -> bool:
        low, high = sorted(map(_root, (finding.first_event, finding.last_event)))
        return bisect_left(self._chosen, low) < bisect_right(self._chosen, high)

    def _id_of(self, event_id: str) -> str | None:
        """Return the id in the slice of an event of the run, if it is there."""
        _, dot, rest = event_id.partition(".")
        copy = self._copies.get(_root(event_id))
        return None if copy is None or (rest and not copy.children) else f"{copy.id}{dot}{rest}"


def _root(event_id: str) -> int:
    return int(event_id.partition(".")[0])


def _copies_of(kept: Iterable[Event], sliced: list[Event]) -> dict[int, Event]:
    """Find each kept event's copy, by its index. The slice also has events that it added."""
    waiting: dict[object, deque[int]] = defaultdict(deque)
    for event in sorted(kept, key=lambda it: it.index):
        waiting[_likeness(event)].append(event.index)
    return {same.popleft(): copy for copy in sliced if (same := waiting[_likeness(copy)])}


def _likeness(event: Event) -> object:
    is_keyed = isinstance(event, ToolCall) or event.kind == "notification"
    return event.kind, event.session, event.time, event.key if is_keyed else None
