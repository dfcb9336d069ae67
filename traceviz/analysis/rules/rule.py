"""The interface that every rule has. A rule's thresholds are in its own file or its tracker's."""

from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from enum import IntEnum
from typing import Any, ClassVar, NamedTuple

from traceviz.analysis.actions import Action
from traceviz.analysis.conversation.tracker import ConversationTracker
from traceviz.analysis.rules.context import ContextPeaks
from traceviz.analysis.rules.repeats import RepeatTracker
from traceviz.model.diagnosis import Finding, Severity, time_of
from traceviz.model.events import Event
from traceviz.model.times import elapsed_ms
from traceviz.text import mend, one_line
from traceviz.timeline.timeline import Timeline

CRITICAL_LOST_MS = 10 * 60_000
_SUBJECT_CHARS = 240


def severity_for(lost_ms: int | None) -> Severity:
    """Return the severity of something that surely went wrong, by the time that it cost."""
    return "critical" if (lost_ms or 0) >= CRITICAL_LOST_MS else "warning"


class Scope(IntEnum):
    """What one instance of a rule sees. The value is how much of an `agent_key` it goes by."""

    RUN = 0
    SESSION = 1  # With its subagents.
    AGENT = 2  # A session's main agent, or one subagent.


class RunState(NamedTuple):
    """The run so far, with the trackers that rules and scores share."""

    timeline: Timeline
    # None for a stale run, whose open calls will never return.
    now: datetime | None
    # Each call that has no result, and the event after it.
    open_calls: list[tuple[Action, Event | None]]
    # By `agent_key`.
    repeats: Mapping[object, RepeatTracker]
    context: ContextPeaks
    # One for each session.
    conversations: Collection[ConversationTracker]

    @property
    def duration_ms(self) -> int | None:
        timeline = self.timeline
        return elapsed_ms(timeline.started_at, timeline.last_at) if timeline.is_timed else None


class Rule:
    """Looks for one kind of finding. It is made with no arguments, once for each of its scope.

    The `add_` methods may run in a thread while the timeline grows, so only `findings` is given
    the run. It is called again and again on a live run, and must change nothing.
    """

    kind: ClassVar[str]
    scope = Scope.RUN
    # Whether its subject tells two findings apart when runs are compared.
    has_distinct_subjects = True

    def add_message(self, event: Event, text: str) -> None:
        """Take in a user's message, or a main agent's reply, which comes again if it has grown."""

    def add_action(self, action: Action) -> None:
        """Take in a call that has run to its end."""

    def findings(self, run: RunState) -> Iterator[Finding]:
        raise NotImplementedError

    @classmethod
    def finding(
        cls, severity: Severity, first: Event, last: Event, *, subject: str, **fields: Any
    ) -> Finding:
        """Make a finding that spans two events. `fields` are the rest of `Finding`'s."""
        return Finding(
            kind=cls.kind,
            severity=severity,
            first_event=first.id,
            last_event=last.id,
            timestamp=time_of(last),
            session_id=last.session and mend(last.session),
            subject=one_line(subject[:_SUBJECT_CHARS]),
            **fields,
        )
