"""Feeds a run's messages and calls to the rules and scores, at the cost of the new ones alone.

`collect` and `diagnosis` look at the timeline, and are quick. `digest` reads bodies and touches
only what was collected, so a server can run it in a thread while the timeline grows.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from traceviz.analysis.actions import OPEN, Action, action_of, agent_key, is_open
from traceviz.analysis.carried import carried_findings
from traceviz.analysis.conversation.tracker import ConversationTracker, Judgement
from traceviz.analysis.cost import rank, time_lost_ms, with_losses
from traceviz.analysis.rules import RULES
from traceviz.analysis.rules.context import ContextPeaks
from traceviz.analysis.rules.loop import ongoing_loop
from traceviz.analysis.rules.repeats import RepeatTracker, Streak
from traceviz.analysis.rules.rule import Rule, RunState, Scope
from traceviz.analysis.rules.weakened_check import Episode, WeakenedCheck
from traceviz.analysis.scores.degradation import degradation
from traceviz.analysis.scores.health import capped, health
from traceviz.analysis.scores.ledger import Counts, Ledger
from traceviz.analysis.scores.measures import MIN_ACTIONS
from traceviz.analysis.scores.trend import trend
from traceviz.analysis.scores.windows import health_history, thirds
from traceviz.analysis.work import WorkTracker
from traceviz.analysis.work_log import WorkLog
from traceviz.model.diagnosis import Diagnosis, Finding, Health, SliceDiagnosis
from traceviz.model.events import Event, ToolCall
from traceviz.model.provenance import Provenance
from traceviz.timeline.bodies import Bodies, assemble
from traceviz.timeline.recent_updates import RecentUpdates
from traceviz.timeline.timeline import Timeline


class Analysis:
    """The findings and scores of one run, kept up to date as it grows.

    An `observer` is shown each action. If `trimmed`, the timeline may be trimmed after `digest`:
    there is then no `diagnosis`, but `findings` and `health` are the same, and memory stays flat.
    """

    def __init__(
        self,
        timeline: Timeline,
        observer: Callable[[Action], None] | None = None,
        *,
        trimmed: bool = False,
    ) -> None:
        self._timeline = timeline
        self._recent = timeline.recent = timeline.recent or RecentUpdates()
        self._rows_seen = self._readings_seen = 0
        # Events that were too new to be collected.
        self._waiting: list[Event] = []
        # Calls with no result yet, as they were when last read.
        self._open: dict[ToolCall, tuple[int, Action]] = {}
        # The event after each of those, which is remembered since it may be trimmed.
        self._following: dict[Event, Event | None] = {}
        # The latest reply as it was when read, since it may still be streaming.
        self._last_reply: tuple[Event, int] | None = None
        self._repeats: dict[object, RepeatTracker] = defaultdict(RepeatTracker)
        self._context = ContextPeaks()
        self._conversations: dict[object, ConversationTracker] = defaultdict(ConversationTracker)
        # The instances of each rule, by what they see.
        self._rules: dict[type[Rule], dict[object, Rule]] = {
            rule: defaultdict(rule, {(): rule()} if rule.scope is Scope.RUN else {})
            for rule in RULES
        }
        self._listeners: dict[object, _Listeners] = {}
        self._ledger = Ledger(windows=not trimmed)
        self._work = WorkTracker()
        self._observers = list(filter(None, [observer, None if trimmed else self._add_work]))
        # It stays empty if the timeline is trimmed.
        self.log, self._keeps_log = WorkLog(), not trimmed

    @property
    def backlog(self) -> int:
        """How many events the next `collect` must look at again, since they are not over."""
        return len(self._waiting) + len(self._open)

    def collect(self, before: int | None = None) -> list[Event]:
        """Return the messages and calls that `digest` has yet to see as they now are, in order.

        With `before`, only those that were over by that position in the file.
        """
        rows, context = self._timeline.rows, self._timeline.context
        self._context.add(context.since(self._readings_seen), rows)
        new = self._waiting + list(filter(_is_judged, rows.since(self._rows_seen)))
        self._rows_seen, self._readings_seen, self._waiting = rows.count, context.count, []
        if before is not None:
            unseen, new = new, []
            for event in unseen:
                root = rows.root_of(event)
                is_over = root.stop <= before and not is_open(root)
                (new if is_over and not is_open(event) else self._waiting).append(event)
        for call in (*self._open, *new):
            if call.status in OPEN and self._following.get(call) is None:
                self._following[call] = rows.after(call)
        changed = [call for call, (stop, _) in self._open.items() if stop != call.stop]
        if self._last_reply and self._last_reply[0].stop != self._last_reply[1]:
            new.append(self._last_reply[0])
        return sorted([*changed, *new], key=self._order_of_ending)

    def digest(self, events: Sequence[Event], bodies: Bodies) -> None:
        """Read the bodies of collected events, and pass them to the rules and scores."""
        for batch in bodies.batches(events):
            # Taken before the bodies are read, so that a call which ends meanwhile stays open.
            states = [(is_open(event), event.stop) for event in batch]
            held = [self._recent.take(it, leave=is_open(it)) for it in batch]
            read = bodies.of_each([it for it, own in zip(batch, held, strict=True) if own is None])
            for event, (was_open, stop), own in zip(batch, states, held, strict=True):
                body = next(read) if own is None else assemble(event, own)
                if not isinstance(event, ToolCall):
                    self._add_message(event, body.text)
                    self._last_reply = (event, stop) if event.name == "agent" else None
                elif was_open:
                    self._open[event] = stop, action_of(event, body)
                else:
                    self._open.pop(event, None)
                    self._following.pop(event, None)
                    self._add_action(action_of(event, body))

    def findings(self, now: datetime | None) -> list[Finding]:
        """Return the findings, the costliest first. `now` is None for a stale run."""
        if export := self._carrier:
            return carried_findings(export, self._timeline.rows)
        run = self._state(now)
        rules = (rule for instances in self._rules.values() for rule in instances.values())
        return sorted((finding for rule in rules for finding in rule.findings(run)), key=rank)

    def health(self, now: datetime | None, findings: list[Finding]) -> Health:
        """Return the health score, given the `findings` for the same moment."""
        counts = Counts() if self._partial else self._ledger.totals(self._state(now), findings)
        measured = health(counts, self._context.highest, has_goal=self._ledger.has_goal)
        return capped(measured, _level_of(findings))

    def ongoing_loop(self) -> Streak | None:
        return None if self._carrier else ongoing_loop(self._state(None))

    def corrections(self) -> list[Judgement]:
        """Return each message that may have corrected the agent."""
        return [it for talk in self._conversations.values() for it in talk.corrections()]

    def weakened_checks(self) -> list[Episode]:
        rules = self._rules[WeakenedCheck].values()
        return [it for rule in rules if isinstance(rule, WeakenedCheck) for it in rule.episodes]

    def diagnosis(self, now: datetime | None) -> Diagnosis:
        run, findings, ledger = self._state(now), self.findings(now), self._ledger
        findings = findings if self._carrier else with_losses(findings, run.timeline)
        counts, note, level = ledger.totals(run, findings), None, _level_of(findings)
        lost_ms = None if run.duration_ms is None else time_lost_ms(findings, run.timeline)
        work = self._work.report(run.timeline, counts.actions, lost_ms)
        if export := self._partial:
            if export.shape_only:
                work.lines_added, work.lines_removed = export.lines_changed or (0, 0)
            ledger, counts = Ledger(), Counts()
            part = "the shape" if export.shape_only else "a slice"
            note = f"No scores: only {part} of this run was exported."
        elif counts.actions < MIN_ACTIONS:
            note = f"Too little to judge: the scores need {MIN_ACTIONS} actions."
        run_trend = trend(thirds(ledger, run))
        diagnosis = Diagnosis(
            level=level,
            note=note,
            findings=findings,
            health=capped(health(counts, self._context.highest, has_goal=ledger.has_goal), level),
            trend=run_trend,
            degradation=degradation(run, counts, run_trend, lost_ms),
            work=work,
            history=health_history(ledger),
        )
        if export and export.full_run:
            return SliceDiagnosis(
                **asdict(diagnosis), source_findings=len(export.full_run.findings)
            )
        return diagnosis

    @property
    def _partial(self) -> Provenance | None:
        """What an export says of itself, if it holds too little of the run to be scored."""
        export = self._timeline.info.export
        return export if export and (export.shape_only or export.slice) else None

    @property
    def _carrier(self) -> Provenance | None:
        """The same, if it carries its source's findings. An older version's slice does not."""
        export = self._timeline.info.export
        return export if export and (export.shape_only or export.full_run) else None

    def _state(self, now: datetime | None) -> RunState:
        actions = (action for call, (_, action) in self._open.items() if call.status in OPEN)
        open_calls = [(action, self._following.get(action.call)) for action in actions]
        return RunState(
            self._timeline,
            now,
            open_calls,
            self._repeats,
            self._context,
            self._conversations.values(),
        )

    def _order_of_ending(self, event: Event) -> tuple[int, float, int]:
        """Sort by end. A subagent may be in another file, so its work precedes its call's end."""
        if event.parent_row is None:
            return event.stop, math.inf, 0
        time = event.end or event.time
        return self._timeline.rows.root_of(event).stop, time.timestamp() if time else 0, event.stop

    def _listeners_for(self, event: Event) -> "_Listeners":
        agent = agent_key(event)
        if (listeners := self._listeners.get(agent)) is None:
            rules = [instances[agent[: rule.scope]] for rule, instances in self._rules.items()]
            listeners = self._listeners[agent] = _Listeners(
                self._repeats[agent],
                self._conversations[event.session],
                [it.add_message for it in rules if type(it).add_message is not Rule.add_message],
                [it.add_action for it in rules if type(it).add_action is not Rule.add_action],
            )
        return listeners

    def _add_message(self, event: Event, text: str) -> None:
        listeners = self._listeners_for(event)
        listeners.conversation.add_message(event, text)
        if event.name == "user":
            listeners.repeats.add_prompt()
        if event.kind == "message":
            for add_message in listeners.of_messages:
                add_message(event, text)
            if self._keeps_log:
                self.log.add_message(event, text)

    def _add_work(self, action: Action) -> None:
        self._work.add(action)
        self.log.add_action(action)

    def _add_action(self, action: Action) -> None:
        if action.call.children and _is_told_by_its_steps(action):
            return
        listeners = self._listeners_for(action.call)
        listeners.repeats.add_action(action)
        if action.call.refused:
            listeners.conversation.add_refusal(action)
        elif action.outcome != "declined":
            listeners.conversation.add_action(action)
            for add_action in listeners.of_actions:
                add_action(action)
            self._ledger.add(action)
            for observer in self._observers:
                observer(action)


class _Listeners(Struct):
    """The trackers and rules that hear of one agent's work."""

    repeats: RepeatTracker
    conversation: ConversationTracker
    of_messages: list[Callable[[Event, str], None]]
    of_actions: list[Callable[[Action], None]]


def _is_judged(event: Event) -> bool:
    if event.kind in ("message", "thought"):
        return event.name == "user" or event.parent_id is None
    return event.kind == "tool_call"


def _is_told_by_its_steps(action: Action) -> bool:
    """Return whether it is a script, which is judged by its steps unless it failed by itself."""
    steps = [it for it in action.call.children or () if isinstance(it, ToolCall) and it.step]
    return bool(steps) and (not action.failed or any(it.status == "failed" for it in steps))


def _level_of(findings: list[Finding]) -> str:
    return next((each.severity for each in findings if each.severity != "info"), "fine")
