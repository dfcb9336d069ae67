"""`search`: the runs that hold a text, that changed a file, or that pass the filters."""

from traceviz.history.entries import RunEntry
from traceviz.history.filters import Filters
from traceviz.history.history import History
from traceviz.history.ids import short_ids
from traceviz.history.search.file_history import changes_to_file
from traceviz.history.search.part import NAME
from traceviz.history.search.results import FoundRun, Match, SearchResult
from traceviz.history.search.text_scan import matches_in, runs_holding
from traceviz.model.times import iso_time_of
from traceviz.text import mend
from traceviz.timeline.folding import fold

DEFAULT_MATCHES = 5

# A run, its count of hits, and those to show.
_Found = tuple[RunEntry, int, list[Match]]


def search(
    history: History,
    text: str | None,
    filters: Filters,
    limit: int,
    matches: int = DEFAULT_MATCHES,
) -> SearchResult:
    """Return at most `limit` runs, with at most `matches` matches in each. For either, 0 is all.

    The text is a plain substring, in any letter case. With none, the runs are listed newest first,
    and with a file among the filters their matches are the changes to it.
    """
    every = history.runs()
    filters = filters.widened(every)
    runs = history.runs(filters)
    most_runs, most_matches = limit or None, matches or None
    found: list[_Found] = []
    total = len(runs)
    if text:
        folded = fold(mend(text).replace("\r\n", "\n"))
        ranked = runs_holding(history.parts(NAME, runs), folded)
        total = len(ranked)
        for run, data in history.parts(NAME, ranked[:most_runs]):
            found.append((run, *matches_in(run, data, folded, most_matches)))
    elif filters.file:
        for run, data in history.parts(NAME, runs[:most_runs]):
            changes = changes_to_file(run, data, filters)
            found.append((run, len(changes), changes[:most_matches]))
    else:
        found = [(run, 0, []) for run in runs[:most_runs]]
    short = short_ids(run.issue_id for run in every)
    listed = [_found_run(*each, short[each[0].issue_id]) for each in found]
    return SearchResult(searched=len(runs), total=total, runs=listed)


def _found_run(run: RunEntry, hits: int, matches: list[Match], short_id: str) -> FoundRun:
    stats = run.stats
    return FoundRun(
        issue_id=run.issue_id,
        short_id=short_id,
        title=stats.title,
        agent=stats.agent,
        project=stats.project,
        branch=stats.branch,
        started_at=iso_time_of(run.first_ms),
        updated_at=iso_time_of(run.last_ms),
        cost_usd=stats.cost_usd,
        cost_is_estimate=stats.cost_is_estimate,
        hits=hits,
        matches=matches,
    )
