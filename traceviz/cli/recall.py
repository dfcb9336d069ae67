"""`traceviz recall`"""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import click

from traceviz.cli.folders import DURATION, catalog_of, folder_argument, load_library
from traceviz.cli.options import json_option
from traceviz.cli.output import warn
from traceviz.cli.results import print_json
from traceviz.fleet import recall as journal
from traceviz.fleet.recall import Observation, RecallQuery
from traceviz.history.ids import AmbiguousRun, begins_with
from traceviz.live.catalogs import FolderCatalog
from traceviz.live.digested_run import DigestedRun
from traceviz.live.run_list import RunList
from traceviz.model.times import elapsed_ms
from traceviz.sources.discovery import RunFile
from traceviz.text import as_typed, one_line, roughly


@click.command()
@folder_argument
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only with this tag. Repeatable.")
@click.option("--since", type=DURATION, help="Only from the last 30m, 24h, 7d and so on.")
@click.option("--contains", default="", metavar="TEXT", help="Only with this text, in any case.")
@click.option(
    "--issue", metavar="ID", help="Only from the run with this identifier, id or start of an id."
)
@click.option(
    "--limit",
    type=click.IntRange(0, journal.MAX_LIMIT),
    default=journal.DEFAULT_LIMIT,
    show_default=True,
    metavar="N",
    help="At most so many.",
)
@json_option
def recall(
    folder: Path | None,
    tags: tuple[str, ...],
    since: float | None,
    contains: str,
    issue: str | None,
    limit: int,
    as_json: bool,
) -> None:
    """Print what happened lately, newest first: a short, redacted line for each observation.

    The kinds, which are also tags, are action_failed, file_created, file_changed, turn_completed,
    turn_failed, checkpoint and finding. Without DIR, it reads the same places as `serve`.

    \b
    Examples:
      traceviz recall --since 24h
      traceviz recall --tag action_failed --tag severity:high
      traceviz recall --tag path:src/cart.py --json
    """
    words = list(map(as_typed, tags))
    named = issue and as_typed(issue)
    query = RecallQuery(words, journal.since(since), as_typed(contains), named, limit)
    library = load_library(_catalog(folder, query))
    if named:
        query = replace(query, issue=_whole_id(library, named))
    recalled = asyncio.run(journal.recall(library, query))
    if as_json:
        print_json(recalled)
    elif recalled.observations:
        print("\n".join(map(_line, recalled.observations)))
    else:
        warn(f"no observation matches ({recalled.scanned:,} searched)")


def _catalog(folder: Path | None, query: RecallQuery) -> FolderCatalog:
    def is_recent(run: RunFile) -> bool:
        return run.signature is None or run.modified_ns // 1_000_000 >= query.since_ms

    if query.issue is None:
        return catalog_of(folder, is_recent)
    # An identifier is known only once its trace is read, but an id spares reading the others.
    is_id = query.issue in catalog_of(folder).scan()
    return catalog_of(folder, lambda run: not is_id or run.id == query.issue)


def _whole_id(library: RunList[DigestedRun], name: str) -> str:
    """Return the id that begins so, unless the name is already some run's id or identifier."""
    if any(
        name in (it.issue_id, it.summary.identifier) for it in library.runs.values() if it.digest
    ):
        return name
    ids = [it.issue_id for it in library.listed() if begins_with(name, it.issue_id)]
    if len(ids) > 1:
        raise AmbiguousRun(name, ids)
    return ids[0] if ids else name


def _line(observation: Observation) -> str:
    made = datetime.fromisoformat(observation.created_at) if observation.created_at else None
    age_ms = elapsed_ms(made, datetime.now(UTC))
    when = "undated" if age_ms is None else f"{roughly(age_ms)} ago"
    place = f"{one_line(observation.issue_id)}#{observation.event_id}"
    return f"{when}  {place}  {observation.tags[0]}  {observation.text}"
