"""A lesson in its public form. A sentence's only markup is backticks, around trace text."""

from msgspec import Struct


class Example(Struct, rename="camel", kw_only=True):
    """An event that shows the mistake."""

    issue_id: str
    event_id: str
    timestamp: str | None
    # One line of what went wrong there.
    text: str


class Week(Struct, rename="camel", kw_only=True):
    # The date of its Monday, in the user's time zone.
    week: str
    count: int
    # How many runs were at work that week, so that a quiet week is not taken for a cure.
    active_runs: int


class Lesson(Struct, rename="camel", kw_only=True):
    """A mistake that recurs across runs."""

    # A `MistakeKind`.
    kind: str
    summary: str
    # Trace text, a few lines of it.
    evidence: str
    # A line for the agent's standing instructions.
    advice: str
    # In how many runs it happened, and how many times in all.
    runs: int
    count: int
    projects: list[str]
    # In the user's time zone. An occurrence with no time takes its run's.
    first_date: str
    last_date: str
    # From its first week to the history's latest, with none left out.
    weekly: list[Week]
    # Estimates: from each mistake until it was put right. None where nothing was recorded.
    time_lost_ms: int | None
    tokens_lost: int | None
    # The newest first, and each from another run.
    examples: list[Example]


class LessonReport(Struct, rename="camel", kw_only=True):
    # The costliest first.
    lessons: list[Lesson]
    # How many lessons there are without the limit, and how many runs were looked at.
    total: int
    runs: int
