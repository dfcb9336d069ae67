"""`traceviz compare`"""

from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import click

from traceviz.analysis.compare.comparison import compare_runs
from traceviz.analysis.compare.groups import GROUPINGS, RunFigures, groups_of, run_figures
from traceviz.analysis.compare.runs import ComparedRun
from traceviz.cli.compare_text import print_comparison, print_groups
from traceviz.cli.folders import without_copies
from traceviz.cli.options import complete_files, json_option
from traceviz.cli.output import warn
from traceviz.cli.results import print_json, read_and_warn
from traceviz.cli.run_names import newest_path, path_of
from traceviz.cli.serving import ServerOptions, serve_files, server_options
from traceviz.errors import TracevizError
from traceviz.run import Run
from traceviz.sources.discovery import runs_in
from traceviz.sources.source import open_source
from traceviz.web.access import is_loopback


@click.command()
@click.argument("names", metavar="A B | DIR", nargs=-1, shell_complete=complete_files)
@click.option("--last", is_flag=True, help="Your newest run, in place of B.")
@click.option("--by", type=click.Choice(GROUPINGS), help="Group the runs in DIR, and give medians.")
@json_option
@click.option("--view", is_flag=True, help="Show A and B in the browser; the options below apply.")
@server_options
def compare(
    names: tuple[str, ...], last: bool, by: str | None, as_json: bool, view: bool, **given: Any
) -> None:
    """Set two runs side by side, or a folder's by model, agent or goal.

    For A and B it gives each figure and its change, the findings that only one has, and the first
    action where they part. Each is a trace or transcript, an issue's folder, a .gz, .zst or .zip,
    - for standard input, or a run's id or a unique start of one.

    \b
    Examples:
      traceviz compare before/trace.jsonl after/trace.jsonl
      traceviz compare ~/.traceviz/issues --by model
    """
    if len(names) + last != (1 if by else 2) or (by and last):
        raise click.UsageError("Name two runs, or one folder with --by model, agent or goal.")
    if view and (by or as_json):
        raise click.UsageError("--view shows two runs, and goes with neither --by nor --json.")
    if names == ("-", "-"):
        raise click.UsageError("Only one of the runs can come from standard input.")
    if by:
        _compare_folder(Path(names[0]), by, as_json)
        return
    paths = [*map(path_of, names), *([newest_path()] if last else [])]
    if view:
        _view(paths[0], paths[1], ServerOptions(**given, private=paths != [*names]))
    else:
        a, b = (_compared_run(read_and_warn(path, diagnose=True)) for path in paths)
        (print_json if as_json else print_comparison)(compare_runs(a, b))


def _view(file_a: str, file_b: str, options: ServerOptions) -> None:
    a, b = open_source(file_a), open_source(file_b)
    id_a, id_b = Run.peek(a).issue_id, Run.peek(b).issue_id
    if id_a == id_b:  # Two tries at one issue, which is what people most often compare.
        id_b += "+"
    address = f"compare?{urlencode({'a': id_a, 'b': id_b})}"
    # A link with a token goes to the list page, which gets the cookie and then goes on.
    has_token = options.token or options.private or not is_loopback(options.host)
    serve_files({id_a: a, id_b: b}, options, f"#/{address}" if has_token else address)


def _compared_run(run: Run) -> ComparedRun:
    return ComparedRun(run.stats(), run.diagnosis(), run.events, run.bodies)


def _compare_folder(folder: Path, by: str, as_json: bool) -> None:
    if not folder.is_dir():
        raise TracevizError(f"{folder} is not a folder; --by needs a folder of runs")
    members, unreadable = [], []
    for found in without_copies(list(runs_in([folder]).values())):
        try:
            members.append(_figures_at(found.path, by))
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


def _figures_at(path: str, by: str) -> RunFigures:
    """Read one run's figures. Not with `read_and_warn`, whose runs are never collected."""
    source = open_source(path)
    with closing(source.store):
        run = Run.open(source, diagnose=True)
        if not run.timeline.rows.all:
            raise TracevizError(f"{path}: it has no events")
        for warning in run.warnings():
            warn(f"{path}: {warning}")
        return run_figures(_compared_run(run), by)
