"""`traceviz compare`"""

from contextlib import closing
from pathlib import Path
from typing import Any

import click

from traceviz.analysis.compare.comparison import compare_runs
from traceviz.analysis.compare.groups import GROUPINGS, RunFigures, groups_of, run_figures
from traceviz.analysis.compare.runs import ComparedRun
from traceviz.cli import completion
from traceviz.cli.compare_text import print_comparison, print_groups
from traceviz.cli.compare_view import view_comparison
from traceviz.cli.output import warn
from traceviz.cli.results import json_option, print_json, read_and_warn
from traceviz.cli.serving import ServerOptions, server_options
from traceviz.errors import TracevizError
from traceviz.run import Run
from traceviz.sources.discovery import runs_in
from traceviz.sources.source import open_source


@click.command()
@click.argument("names", metavar="A B | DIR", nargs=-1, shell_complete=completion.files)
@click.option("--by", type=click.Choice(GROUPINGS), help="Group the runs in DIR, and give medians.")
@json_option
@click.option("--view", is_flag=True, help="Show A and B in the browser; the options below apply.")
@server_options
def compare(
    names: tuple[str, ...], by: str | None, as_json: bool, view: bool, **given: Any
) -> None:
    """Set two runs side by side, or a folder's by model, agent or goal.

    For A and B it gives each figure and its change, the findings that only one has, and the first
    action where they part. Each is a trace or transcript, an issue's folder, a .gz, .zst or .zip,
    or - for standard input.

    \b
    Examples:
      traceviz compare before/trace.jsonl after/trace.jsonl
      traceviz compare ~/.traceviz/issues --by model
    """
    if len(names) != (1 if by else 2):
        raise click.UsageError("Name two runs, or one folder with --by model, agent or goal.")
    if view and (by or as_json):
        raise click.UsageError("--view shows two runs, and goes with neither --by nor --json.")
    if names == ("-", "-"):
        raise click.UsageError("Only one of the runs can come from standard input.")
    if by:
        _compare_folder(Path(names[0]), by, as_json)
    elif view:
        view_comparison(names[0], names[1], ServerOptions(**given))
    else:
        a, b = (_run_of(read_and_warn(name, diagnose=True)) for name in names)
        (print_json if as_json else print_comparison)(compare_runs(a, b))


def _run_of(run: Run) -> ComparedRun:
    events = run.events
    return ComparedRun(run.stats(), run.diagnosis(), events, run.bodies)


def _compare_folder(folder: Path, by: str, as_json: bool) -> None:
    if not folder.is_dir():
        raise TracevizError(f"{folder} is not a folder; --by needs a folder of runs")
    members, unreadable = [], []
    for found in runs_in([folder]).values():
        try:
            members.append(_member_at(found.path, by))
        except (TracevizError, OSError) as error:
            warn(f"left out {error}")
            unreadable.append(found.id)
    if not members:
        raise TracevizError(f"no readable run was found in {folder}")
    groups = groups_of(members)
    if as_json:
        print_json({"by": by, "groups": groups, "unreadable": unreadable})
    else:
        print_groups(by, groups, len(unreadable))


def _member_at(path: str, by: str) -> RunFigures:
    """Not `read_and_warn`, which keeps what it has read from ever being collected."""
    source = open_source(path)
    with closing(source.store):
        run = Run.open(source, diagnose=True)
        if not run.timeline.rows.all:
            raise TracevizError(f"{path}: it has no events")
        for warning in run.warnings():
            warn(f"{path}: {warning}")
        return run_figures(_run_of(run), by)
