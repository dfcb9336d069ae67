"""A diagnosis in its public form. What could not be measured is None, never zero."""

from typing import Literal

from msgspec import Struct

from traceviz.model.events import Event
from traceviz.model.stats import Cost
from traceviz.model.times import iso_time

Severity = Literal["critical", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("critical", "warning", "info")


class JsonRecord(Struct, rename="camel", kw_only=True):
    """A record that is written as JSON with camelCase keys."""


class Finding(JsonRecord, kw_only=True):
    """Something that went wrong. Its only markup is backticks, around trace text."""

    # The `kind` of the rule that found it.
    kind: str
    severity: Severity
    first_event: str
    last_event: str
    # When its last event ended, or else began.
    timestamp: str | None
    time_lost_ms: int | None = None
    summary: str
    evidence: str
    suggestion: str
    session_id: str | None
    # The command, path or tool that it is about.
    subject: str
    rounds: int | None = None
    last_change_event: str | None = None
    # The files that it concerns, and the tokens that were spent within its span.
    files: list[str] = []
    tokens_lost: int | None = None
    # What those tokens cost, if all of them have a price.
    cost_usd: float | None = None
    cost_is_estimate: bool = False


class SliceFinding(Finding, kw_only=True):
    """A finding that a slice carries, with its number and its events' ids in the full run."""

    source_number: int
    source_first_event: str
    source_last_event: str


class Measure(JsonRecord):
    """One part of a score: a value from 0 to 1, and the measurement behind it."""

    name: str
    label: str
    weight: int
    value: float | None
    measurement: str


class Health(JsonRecord, kw_only=True):
    score: int | None
    band: str | None
    # Such as "3 of 5 measured".
    measured: str
    components: list[Measure]
    # What the components alone give, where a finding holds the score below that.
    uncapped_score: int | None = None


class Window(JsonRecord, kw_only=True):
    """The counts of a third of the run's actions."""

    name: str
    first_event: str
    last_event: str
    actions: int
    failures: int
    repeats: int
    repeated_failures: int
    in_loops: int
    on_goal: int | None
    episodes: int
    recovered: int


class Trend(JsonRecord, kw_only=True):
    score: int | None
    # `improving`, `stable`, `degrading` or `stuck`.
    verdict: str | None
    measured: str
    windows: list[Window]
    # Here a value is the change from the first window to the last, from -1 to 1.
    changes: list[Measure]


class Degradation(JsonRecord, kw_only=True):
    score: int | None
    measured: str
    signals: list[Measure]


class Work(JsonRecord, kw_only=True):
    actions: int
    files_read: int
    files_changed: int
    # Those of them that shell commands changed, as far as their words tell. No lines are counted.
    changed_by_commands: list[str]
    # Whether programs ran, which may have changed other files too.
    may_be_incomplete: bool
    lines_added: int
    lines_removed: int
    cache_hit_rate: float | None
    cost: Cost | None
    time_lost_ms: int | None
    # As in `Stats`.
    cost_usd: float | None = None
    cost_is_estimate: bool = False
    unpriced_tokens: int = 0


class Point(JsonRecord, kw_only=True):
    """The health of the actions that led up to an event."""

    event: str
    timestamp: str | None
    score: int


class Diagnosis(JsonRecord, kw_only=True):
    # The worst severity among the findings: `critical`, `warning`, or else `fine`.
    level: str
    # Why there are no scores, where there are none.
    note: str | None
    # By severity, then by the time lost, and then in the order that they began.
    findings: list[Finding]
    health: Health
    trend: Trend
    degradation: Degradation
    work: Work
    history: list[Point]

    @property
    def heading(self) -> str:
        return _findings(len(self.findings)) if self.findings else "No findings"


class SliceDiagnosis(Diagnosis, kw_only=True):
    """The diagnosis of a slice, whose findings are those of the full run that reach into it."""

    source_findings: int

    @property
    def heading(self) -> str:
        if len(self.findings) >= self.source_findings:
            return super().heading
        shown = f"{len(self.findings):,}" if self.findings else "None"
        return f"{shown} of the run's {_findings(self.source_findings)}"


def time_of(event: Event) -> str | None:
    return iso_time(event.end or event.time)


def _findings(count: int) -> str:
    return f"{count:,} finding{'' if count == 1 else 's'}"
