"""A run's analysis, kept up to date at the cost of the new events alone.

`collect` and `diagnosis` look at the timeline, and are quick. `digest` reads bodies and touches
only what was collected, so a server can run it in a thread while the timeline grows.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from traceviz.analysis import settings
from traceviz.analysis import shape_only as shape
from traceviz.analysis.actions import Action, action_of
from traceviz.analysis.rules import hang as hangs
from traceviz.analysis.rules.context_pressure import ContextPeaks
from traceviz.analysis.rules.edit_churn import Churn
from traceviz.analysis.rules.goal_drift import Goal
from traceviz.analysis.rules.repeats import Repeats, Streak
from traceviz.analysis.rules.weakened_check import Checks
from traceviz.analysis.scores import measures as scores
from traceviz.analysis.scores import windows
from traceviz.analysis.scores.ledger import Counts, Ledger
from traceviz.analysis.scores.recovery import Recovery
from traceviz.analysis.work import WorkDone
from traceviz.model.diagnosis import SEVERITIES, Diagnosis, Finding, Health, level_of
from traceviz.model.events import Event, ToolCall
from traceviz.model.provenance import Provenance
from traceviz.model.times import elapsed_ms, epoch_ms
from traceviz.text import mend, one_line
from traceviz.timeline.bodies import Bodies, assemble, joined
from traceviz.timeline.recent_updates import RecentUpdates
from traceviz.timeline.timeline import Timeline

_SUBJECT_CHARS = 240
_OPEN = ("running", "unfinished")


@dataclass(slots=True)
class Agent:
    """A session or a subagent. Each is judged alone."""

    repeats: Repeats = field(default_factory=Repeats)
    churn: Churn = field(default_factory=Churn)
    goal: Goal = field(default_factory=Goal)
    recovery: Recovery = field(default_factory=Recovery)


class Analysis:
    """`observer` is shown each action. The timeline may then be trimmed after every `digest`:
    there is no `diagnosis`, but `findings` and `health` are the same, and memory stays flat.
    """

    def __init__(
        self, timeline: Timeline, observer: Callable[[Action], None] | None = None
    ) -> None:
        self._timeline = timeline
        self._recent = timeline.recent = RecentUpdates()
        self._rows_seen = self._readings_seen = 0
        # Prompts and calls that were too new to be collected.
        self._waiting: list[Event] = []
        # Calls with no result yet, as they were when last read.
        self._open: dict[ToolCall, tuple[int, Action]] = {}
        # The event after each of those, which is remembered since it may be trimmed.
        self._following: dict[Event, Event | None] = {}
        self._agents: dict[tuple[str | None, str | None], Agent] = defaultdict(Agent)
        self._checks: dict[str | None, Checks] = defaultdict(Checks)
        self._context = ContextPeaks()
        self._ledger = Ledger(windows=observer is None)
        self._slow_failures: list[Action] = []
        self._work = WorkDone()
        self._observer = observer or self._work.add

    def collect(self, before: int | None = None) -> list[Event]:
        """Return the prompts and calls that `digest` has yet to see as they now are, in order.

        With `before`, only those that were over by that position in the file.
        """
        rows, context = self._timeline.rows, self._timeline.context
        self._context.add(context.since(self._readings_seen), rows)
        new = self._waiting + list(filter(_is_prompt_or_call, rows.since(self._rows_seen)))
        self._rows_seen, self._readings_seen, self._waiting = rows.count, context.count, []
        if before is not None:
            unseen, new = new, []
            for event in unseen:
                root = rows.root_of(event)
                is_over = root.stop <= before and root.status not in _OPEN
                (new if is_over and event.status not in _OPEN else self._waiting).append(event)
        for call in (*self._open, *new):
            if call.status in _OPEN and self._following.get(call) is None:
                self._following[call] = rows.after(call)
        changed = [call for call, (stop, _) in self._open.items() if stop != call.stop]
        return sorted([*changed, *new], key=self._order_of_ending)

    def digest(self, events: Sequence[Event], bodies: Bodies) -> None:
        for batch in bodies.batches(events):
            # Taken before the bodies are read, so that a call which ends meanwhile stays open.
            states = [(event.status, event.stop) for event in batch]
            held = [self._recent.take(it, leave=it.status in _OPEN) for it in batch]
            read = bodies.of_each([it for it, own in zip(batch, held, strict=True) if own is None])
            for event, (status, stop), own in zip(batch, states, held, strict=True):
                body = next(read) if own is None else assemble(event, own)
                if not isinstance(event, ToolCall):
                    agent = self._agent_of(event)
                    agent.goal.ask(body.text)
                    agent.repeats.interrupt()
                elif status in _OPEN:
                    self._open[event] = stop, action_of(event, body)
                else:
                    self._open.pop(event, None)
                    self._following.pop(event, None)
                    self._add(action_of(event, body))

    def findings(self, now: datetime | None) -> list[Finding]:
        """The worst first. `now` is None for a stale trace, whose open calls will never return."""
        if shape_of := self._shape:
            return shape.carried_findings(shape_of, self._timeline.rows)
        findings = [*self._never_returned(now), *self._findings(now)]
        for finding in findings:
            finding.subject = one_line(finding.subject[:_SUBJECT_CHARS])
            finding.session_id = finding.session_id and mend(finding.session_id)
        findings.sort(key=lambda each: (SEVERITIES.index(each.severity), _place(each.first_event)))
        return findings

    def health(self, now: datetime | None) -> Health:
        counts = Counts() if self._shape else self._counts(now)
        return scores.health(counts, self._context.highest, has_goal=counts.on_goal > 0)

    def ongoing_loop(self) -> Streak | None:
        """The longest loop that is still going round, in a turn that is still open."""
        agents = () if self._shape else self._agents.values()
        loops = (loop for agent in agents for loop in agent.repeats.ongoing())
        open_turns = {session.turn for session in self._timeline.sessions.busy}
        live = (loop for loop in loops if loop.last.call.turn in open_turns)
        return max(live, key=lambda loop: loop.rounds, default=None)

    def diagnosis(self, now: datetime | None) -> Diagnosis:
        ledger, timeline, run_ms = self._ledger, self._timeline, self._run_ms
        findings, counts = self.findings(now), self._counts(now)
        lost_ms = None if run_ms is None else self._lost_ms(findings)
        if shape_of := self._shape:
            work = self._work.report(timeline, counts.actions, lost_ms)
            return shape.unscored(findings, work, shape_of)
        has_goal, peak = counts.on_goal > 0, self._context.highest
        loops = (loop for agent in self._agents.values() for loop in agent.repeats.loops())
        trend = scores.trend(windows.thirds(ledger, loops, has_goal=has_goal))
        longest = max((agent.repeats.longest_failure for agent in self._agents.values()), default=0)
        lost = (lost_ms, max(run_ms, lost_ms)) if run_ms and lost_ms is not None else None
        note = f"Too little to judge: the scores need {settings.MIN_ACTIONS} actions."
        return Diagnosis(
            level=level_of(findings),
            note=note if counts.actions < settings.MIN_ACTIONS else None,
            findings=findings,
            health=scores.health(counts, peak, has_goal=has_goal),
            trend=trend,
            degradation=scores.degradation(counts, trend, longest, peak, lost),
            work=self._work.report(timeline, counts.actions, lost_ms),
            history=windows.history(ledger, has_goal=has_goal),
        )

    @property
    def _shape(self) -> Provenance | None:
        export = self._timeline.info.export
        return export if export and export.shape_only else None

    @property
    def _run_ms(self) -> int | None:
        timeline = self._timeline
        return elapsed_ms(timeline.started_at, timeline.last_at) if timeline.is_timed else None

    def _counts(self, now: datetime | None) -> Counts:
        """A call that never returned is a failure that was never mended."""
        counts = self._ledger.totals
        lost = sum(finding.severity != "info" for finding in self._never_returned(now))
        return counts._replace(
            actions=counts.actions + lost,
            failures=counts.failures + lost,
            episodes=counts.episodes + lost,
        )

    def _order_of_ending(self, event: Event) -> tuple[int, float, int]:
        """A subagent's lines may be in another file, so its work goes just before its call ends."""
        if event.parent_row is None:
            return event.stop, math.inf, 0
        time = event.end or event.time
        return self._timeline.rows.root_of(event).stop, time.timestamp() if time else 0, event.stop

    def _agent_of(self, event: Event) -> Agent:
        return self._agents[event.session, event.parent_id]

    def _add(self, action: Action) -> None:
        call, agent = action.call, self._agent_of(action.call)
        repeats = agent.repeats.add(action)
        if action.outcome == "declined":
            return
        weakened = self._checks[call.session].add(action)
        agent.churn.add(action)
        mended = agent.recovery.mended
        episode = agent.recovery.add(action, self._ledger.actions, weakened=weakened)
        self._ledger.recovered += agent.recovery.mended - mended
        self._ledger.add(call, episode, repeats=repeats, on_goal=agent.goal.add(action))
        if hangs.is_slow_failure(action):
            self._slow_failures.append(action)
        self._observer(action)

    def _never_returned(self, now: datetime | None) -> list[Finding]:
        last_at = self._timeline.last_at
        found = []
        for call, (_, action) in self._open.items():
            if call.status in _OPEN:
                found.append(hangs.never_returned(action, self._following.get(call), last_at, now))
        return list(filter(None, found))

    def _findings(self, now: datetime | None) -> Iterator[Finding]:
        for agent in self._agents.values():
            yield from chain(
                agent.repeats.findings(), agent.churn.findings(), agent.goal.findings()
            )
        yield from hangs.slow_failures(self._slow_failures, self._run_ms)
        yield from self._context.findings()
        sessions = self._timeline.sessions
        export = self._timeline.info.export
        ended = (now is None or not sessions.busy) and not (export and export.ends_early)
        checked = {name: checks for name, checks in self._checks.items() if checks.last}
        latest_start = max((sessions[name].first_row for name in checked), default=0)
        for name, checks in checked.items():
            # A session that began after this one's end, and ran checks, has taken the work over.
            end_row = turn.end_row if (turn := sessions[name].last_turn) else None
            yield from checks.findings(ended=ended and (end_row is None or end_row >= latest_start))

    def _lost_ms(self, findings: list[Finding]) -> int:
        """Loops and hangs can overlap, and no moment is lost twice."""
        spans = []
        for finding in findings:
            if finding.kind in ("loop", "hang") and finding.time_lost_ms:
                start = epoch_ms(self._timeline.rows.find(finding.first_event).time) or 0
                spans.append((start, start + finding.time_lost_ms))
        return sum(stop - start for start, stop in joined(spans))


def _is_prompt_or_call(event: Event) -> bool:
    return event.kind == "tool_call" or (event.kind == "message" and event.name == "user")


def _place(event_id: str) -> list[int]:
    return [int(step) for step in event_id.split(".")]
