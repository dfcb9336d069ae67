"""Feeds a run's prompts and calls to the rules and scores, at the cost of the new ones alone.

`collect` and `diagnosis` look at the timeline, and are quick. `digest` reads bodies and touches
only what was collected, so a server can run it in a thread while the timeline grows.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime

from traceviz.analysis.actions import OPEN, Action, action_of, agent_key, is_open
from traceviz.analysis.rules import RULES
from traceviz.analysis.rules.context import ContextPeaks
from traceviz.analysis.rules.loop import ongoing_loop
from traceviz.analysis.rules.repeats import RepeatTracker, Streak
from traceviz.analysis.rules.rule import Rule, RunState, Scope
from traceviz.analysis.scores.degradation import degradation
from traceviz.analysis.scores.health import health
from traceviz.analysis.scores.ledger import Counts, Ledger
from traceviz.analysis.scores.measures import MIN_ACTIONS
from traceviz.analysis.scores.trend import trend
from traceviz.analysis.scores.windows import health_history, thirds
from traceviz.analysis.shape_only import carried_findings
from traceviz.analysis.work import WorkTracker, time_lost_ms
from traceviz.model.diagnosis import SEVERITIES, Diagnosis, Finding, Health
from traceviz.model.events import Event, ToolCall
from traceviz.model.provenance import Provenance
from traceviz.timeline.bodies import Bodies, assemble
from traceviz.timeline.recent_updates import RecentUpdates
from traceviz.timeline.timeline import Timeline


class Analysis:
    """The findings and scores of one run, kept up to date as it grows.

    With an `observer`, which is shown each action, the timeline may be trimmed after `digest`:
    there is then no `diagnosis`, but `findings` and `health` are the same, and memory stays flat.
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
        self._repeats: dict[object, RepeatTracker] = defaultdict(RepeatTracker)
        self._context = ContextPeaks()
        # The instances of each rule, by what they see.
        self._rules: dict[type[Rule], dict[object, Rule]] = {
            rule: defaultdict(rule, {(): rule()} if rule.scope is Scope.RUN else {})
            for rule in RULES
        }
        self._rules_by_agent: dict[object, list[Rule]] = {}
        self._ledger = Ledger(windows=observer is None)
        self._work = WorkTracker()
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
                is_over = root.stop <= before and not is_open(root)
                (new if is_over and not is_open(event) else self._waiting).append(event)
        for call in (*self._open, *new):
            if call.status in OPEN and self._following.get(call) is None:
                self._following[call] = rows.after(call)
        changed = [call for call, (stop, _) in self._open.items() if stop != call.stop]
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
                    self._add_prompt(event, body.text)
                elif was_open:
                    self._open[event] = stop, action_of(event, body)
                else:
                    self._open.pop(event, None)
                    self._following.pop(event, None)
                    self._add_action(action_of(event, body))

    def findings(self, now: datetime | None) -> list[Finding]:
        """Return the findings, worst first. `now` is None for a stale run."""
        if shape := self._shape:
            return carried_findings(shape, self._timeline.rows)
        run = self._state(now)
        rules = (rule for instances in self._rules.values() for rule in instances.values())
        return sorted((finding for rule in rules for finding in rule.findings(run)), key=_rank)

    def health(self, now: datetime | None) -> Health:
        counts = Counts() if self._shape else self._ledger.totals(self._state(now))
        return health(counts, self._context.highest, has_goal=self._ledger.has_goal)

    def ongoing_loop(self) -> Streak | None:
        return None if self._shape else ongoing_loop(self._state(None))

    def diagnosis(self, now: datetime | None) -> Diagnosis:
        run, findings, ledger = self._state(now), self.findings(now), self._ledger
        counts, note = ledger.totals(run), None
        lost_ms = None if run.duration_ms is None else time_lost_ms(findings, run.timeline)
        work = self._work.report(run.timeline, counts.actions, lost_ms)
        if shape := self._shape:
            work.lines_added, work.lines_removed = shape.lines_changed or (0, 0)
            ledger, counts = Ledger(), Counts()
            note = "No scores: only the shape of this run was exported."
        elif counts.actions < MIN_ACTIONS:
            note = f"Too little to judge: the scores need {MIN_ACTIONS} actions."
        run_trend = trend(thirds(ledger, run))
        return Diagnosis(
            level=next((each.severity for each in findings if each.severity != "info"), "fine"),
            note=note,
            findings=findings,
            health=health(counts, self._context.highest, has_goal=ledger.has_goal),
            trend=run_trend,
            degradation=degradation(run, counts, run_trend, lost_ms),
            work=work,
            history=health_history(ledger),
        )

    @property
    def _shape(self) -> Provenance | None:
        export = self._timeline.info.export
        return export if export and export.shape_only else None

    def _state(self, now: datetime | None) -> RunState:
        actions = (action for call, (_, action) in self._open.items() if call.status in OPEN)
        open_calls = [(action, self._following.get(action.call)) for action in actions]
        return RunState(self._timeline, now, open_calls, self._repeats.values(), self._context)

    def _order_of_ending(self, event: Event) -> tuple[int, float, int]:
        """Sort by end. A subagent may be in another file, so its work precedes its call's end."""
        if event.parent_row is None:
            return event.stop, math.inf, 0
        time = event.end or event.time
        return self._timeline.rows.root_of(event).stop, time.timestamp() if time else 0, event.stop

    def _rules_for(self, event: Event) -> list[Rule]:
        agent = agent_key(event)
        if agent not in self._rules_by_agent:
            rules = [instances[agent[: rule.scope]] for rule, instances in self._rules.items()]
            self._rules_by_agent[agent] = rules
        return self._rules_by_agent[agent]

    def _add_prompt(self, event: Event, text: str) -> None:
        self._repeats[agent_key(event)].add_prompt()
        for rule in self._rules_for(event):
            rule.add_prompt(text)

    def _add_action(self, action: Action) -> None:
        if _is_told_by_its_steps(action):
            return
        self._repeats[agent_key(action.call)].add_action(action)
        if action.outcome != "declined":
            for rule in self._rules_for(action.call):
                rule.add_action(action)
            self._ledger.add(action)
            self._observer(action)


def _is_prompt_or_call(event: Event) -> bool:
    return event.kind == "tool_call" or (event.kind == "message" and event.name == "user")


def _is_told_by_its_steps(action: Action) -> bool:
    """Return whether it is a script, which is judged by its steps unless it failed by itself."""
    steps = [it for it in action.call.children or () if isinstance(it, ToolCall) and it.step]
    return bool(steps) and (not action.failed or any(it.status == "failed" for it in steps))


def _rank(finding: Finding) -> tuple[int, list[int]]:
    return SEVERITIES.index(finding.severity), list(map(int, finding.first_event.split(".")))
