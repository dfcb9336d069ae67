"""Answers "what does the agent keep getting wrong?" from the index."""

from collections.abc import Iterable, Iterator

from traceviz.history.entries import RunEntry
from traceviz.history.filters import Filters
from traceviz.history.history import History
from traceviz.history.lessons.grouping import Occurrence, recurring, still_true
from traceviz.history.lessons.mistakes import unpack
from traceviz.history.lessons.records import Example, Lesson, LessonReport
from traceviz.history.lessons.sentences import evidence_of, line_of, wording_of
from traceviz.history.lessons.weeks import Calendar, day_of
from traceviz.model.times import iso_time_of

__all__ = ["DEFAULT_LIMIT", "Example", "Lesson", "LessonReport", "lessons"]

DEFAULT_LIMIT = 10
_EXAMPLES = 5


def lessons(history: History, filters: Filters, limit: int = DEFAULT_LIMIT) -> LessonReport:
    """Return the mistakes that recur in two runs or more, the costliest first. 0 is no limit."""
    runs = history.runs(filters)
    occurrences = sorted(_occurrences(history, runs, filters), key=lambda it: it.time_ms)
    groups = sorted(still_true(recurring(occurrences), runs), key=_rank)
    latest_ms = max((run.last_ms for run in history.runs()), default=0)
    until_ms = filters.until_ms
    calendar = Calendar(runs, latest_ms if until_ms is None else min(latest_ms, until_ms - 1))
    silenced = {it[0].mistake.cause: it for it in groups if it[0].mistake.kind == "silenced_rule"}
    shown = [_lesson(group[::-1], calendar, silenced) for group in groups[: limit or None]]
    return LessonReport(lessons=shown, total=len(groups), runs=len(runs))


def _occurrences(history: History, runs: list[RunEntry], filters: Filters) -> Iterator[Occurrence]:
    """Yield each mistake once. One that a fork has copied goes to the oldest run."""
    seen: set[int] = set()
    oldest_first = sorted(runs, key=lambda run: (run.first_ms, run.last_ms, run.issue_id))
    for run, part in history.parts("mistakes", oldest_first):
        own = [it for it in unpack(part) if it.fingerprint not in seen]
        for mistake in own:
            if mistake.session not in run.sessions_elsewhere:
                seen.add(mistake.fingerprint)
                occurrence = Occurrence(run, mistake)
                if filters.overlaps(occurrence.time_ms, occurrence.time_ms):
                    yield occurrence


def _rank(group: list[Occurrence]) -> tuple[int, int, int, str]:
    time_lost = _total(it.mistake.time_lost_ms for it in group) or 0
    tokens_lost = _total(it.mistake.tokens_lost for it in group) or 0
    return -time_lost, -tokens_lost, -len(group), group[0].mistake.cause


def _total(amounts: Iterable[int | None]) -> int | None:
    known = [amount for amount in amounts if amount is not None]
    return sum(known) if known else None


def _lesson(
    newest_first: list[Occurrence], calendar: Calendar, silenced: dict[str, list[Occurrence]]
) -> Lesson:
    mistakes = [it.mistake for it in newest_first]
    latest_by_run: dict[str, Occurrence] = {}
    for occurrence in newest_first:
        latest_by_run.setdefault(occurrence.run.issue_id, occurrence)
    summary, advice = wording_of(mistakes)
    if mistakes[0].kind == "broken_rule" and (silencings := silenced.get(mistakes[0].cause)):
        summary += f" In {len({it.run.issue_id for it in silencings}):,} runs it was silenced."
    return Lesson(
        kind=mistakes[0].kind,
        summary=summary,
        evidence=evidence_of(mistakes),
        advice=advice,
        runs=len(latest_by_run),
        count=len(mistakes),
        projects=sorted({it.run.stats.project for it in newest_first if it.run.stats.project}),
        first_date=day_of(newest_first[-1].time_ms).isoformat(),
        last_date=day_of(newest_first[0].time_ms).isoformat(),
        weekly=calendar.weekly(it.time_ms for it in newest_first),
        time_lost_ms=_total(it.time_lost_ms for it in mistakes),
        tokens_lost=_total(it.tokens_lost for it in mistakes),
        examples=[_example(it) for it in list(latest_by_run.values())[:_EXAMPLES]],
    )


def _example(occurrence: Occurrence) -> Example:
    run, mistake = occurrence
    return Example(
        issue_id=run.issue_id,
        event_id=mistake.event_id,
        timestamp=iso_time_of(mistake.time_ms),
        text=line_of(mistake),
    )
