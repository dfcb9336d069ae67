"""`traceviz search`"""

import shlex
from collections.abc import Iterator

import click

from traceviz.cli.history_options import history_options
from traceviz.cli.options import json_option
from traceviz.cli.output import warn
from traceviz.cli.results import print_json, styled
from traceviz.cli.run_facts import cost_text, date_text
from traceviz.history.filters import Filters
from traceviz.history.history import History
from traceviz.history.search import query
from traceviz.history.search.results import FoundRun, Match, SearchResult
from traceviz.text import as_typed, one_line, plural


@click.command()
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=20,
    show_default=True,
    metavar="N",
    help="At most so many runs; 0 for all.",
)
@click.option(
    "--matches",
    type=click.IntRange(0),
    metavar="N",
    help=f"At most so many in each run; 0 for all.  [default: {query.DEFAULT_MATCHES}, "
    "or all of a file's changes]",
)
@history_options
@json_option
def search(
    history: History,
    filters: Filters,
    words: tuple[str, ...],
    limit: int,
    matches: int | None,
    as_json: bool,
) -> None:
    """Find the runs that hold a text, in prompts, replies, thoughts, calls and their outputs.

    TEXT is a plain substring, in any letter case; put -- before one that begins with a dash. Runs
    where a person typed it or a changed file holds it come first. With no TEXT it lists the runs,
    newest first, and with --file it shows each change to that file and what had been asked.

    \b
    Examples:
      traceviz search parse_config
      traceviz search "connection refused" --project shop --since 7d
      traceviz search --file src/cart.py
      traceviz search -- --no-verify
    """
    text = as_typed(" ".join(words))
    if matches is None:
        matches = query.DEFAULT_MATCHES if text else 0
    result = query.search(history, text, filters, limit, matches)
    if as_json:
        print_json(result)
    elif result.runs:
        print("\n".join(_lines(result, history)))
    elif result.searched:
        warn(f"no run holds {text[:80]!r} ({result.searched:,} searched)")
    elif count := len(history.runs()):
        warn(f"no run passes the filters ({count:,} tried)")


def _lines(result: SearchResult, history: History) -> Iterator[str]:
    has_matches = any(run.matches for run in result.runs)
    table = [_facts(run) for run in result.runs]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for run, facts in zip(result.runs, table, strict=True):
        title = one_line(run.title or "")
        if has_matches:
            yield "  ".join([styled(facts[0], "cyan"), *filter(None, [*facts[1:], title])])
            yield from _match_lines(run)
            yield ""
        else:
            short_id, *cells = (it.ljust(n) for it, n in zip(facts, widths, strict=True) if n)
            yield "  ".join([styled(short_id, "cyan"), *cells, title]).rstrip()
    if not has_matches:
        yield ""
    count = plural(result.total, "run")
    if len(result.runs) < result.total:
        count = f"{len(result.runs):,} of {count}; --limit 0 shows all"
    yield f"{count}. Open one with: {_view_command(result.runs[0], history)}"


def _facts(run: FoundRun) -> list[str]:
    when = date_text(run.updated_at)
    project = (run.project or "").replace("\\", "/").rstrip("/").rpartition("/")[2]
    cost = cost_text(run.cost_usd, run.cost_is_estimate)
    return [one_line(it) for it in (run.short_id, when, project, run.branch or "", cost)]


def _match_lines(run: FoundRun) -> Iterator[str]:
    asked = None
    for match in run.matches:
        if match.prompt and match.prompt_event_id != asked:
            asked = match.prompt_event_id
            yield f"  {asked:>7}  {'asked':<12}  {match.prompt}"
        yield f"  {match.event_id:>7}  {_label(match):<12}  {_highlighted(match)}"
    if (more := run.hits - len(run.matches)) > 0:
        yield f"  {'':>7}  and {more:,} more; --matches 0 shows all"


def _label(match: Match) -> str:
    if match.tool is None:
        return match.place
    return one_line(match.tool) + (" output" if match.place == "output" else "")


def _highlighted(match: Match) -> str:
    if match.highlight is None:
        return match.snippet
    text, (start, stop) = match.snippet, match.highlight
    return text[:start] + styled(text[start:stop], "yellow") + text[stop:]


def _view_command(run: FoundRun, history: History) -> str:
    """Return the command that opens a run at its first match. Only the user's own go by id."""
    name = run.short_id
    if click.get_current_context().params["folder"] or name.startswith("-"):
        name = next(it.path for it in history.runs() if it.issue_id == run.issue_id)
    event = ["--event", run.matches[0].event_id] if run.matches else []
    return one_line(shlex.join(["traceviz", "view", name, *event]))
