"""Renders a search of the history, for the overview."""

from msgspec.structs import replace

from traceviz.history.search.results import FoundRun, Match, SearchResult
from traceviz.render.history_controls import local_day
from traceviz.render.overview_words import tool_label
from traceviz.render.templates import folder_name, render_macro
from traceviz.text import dollars, plural


def render_matches(result: SearchResult, text: str) -> str:
    """Render the runs that hold the text, or with no text the changes to a file."""
    found = f"{result.total:,} of" if result.total else "none of"
    if text:
        heading = f"“{text}” is in the text of {found} {plural(result.searched, 'trace')}"
    else:
        heading = f"Changes to the file, in {plural(result.total, 'trace')}"
    runs = [(run, _facts(run), list(map(_shown, run.matches))) for run in result.runs]
    next_limit = 2 * len(runs) if len(runs) < result.total else None
    return render_macro("matches.html", "matches", heading, runs, text, next_limit)


def _facts(run: FoundRun) -> list[str]:
    cost = None if run.cost_usd is None else dollars(run.cost_usd, is_estimate=run.cost_is_estimate)
    project = run.project and folder_name(run.project)
    facts = run.short_id, local_day(run.updated_at), project, run.branch, cost
    return [*filter(None, facts), plural(run.hits, "event")]


def _shown(match: Match) -> tuple[str, Match]:
    """Return where a match is, and the match. One in a tool's own name is marked in its label."""
    if match.tool is None:
        return match.place, match
    label = tool_label(match.tool)
    if match.snippet == match.tool and match.highlight:
        found = match.snippet[slice(*match.highlight)]
        if (start := label.find(found)) >= 0:
            match = replace(match, snippet=label, highlight=(start, start + len(found)))
    return f"{label} output" if match.place == "output" else label, match
