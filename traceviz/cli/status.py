"""`traceviz status`. With `--line` it never gets this far; see `__main__`."""

import sys
from pathlib import Path

import click

from traceviz.cli.folders import catalog_of, folder_argument, load_library, silence_option
from traceviz.cli.options import complete_files, json_option
from traceviz.cli.results import print_json
from traceviz.fleet.fleet import FleetView


@click.command()
@folder_argument
@json_option
@click.option("--watch", is_flag=True, help="Keep a live board in the terminal; q quits.")
@click.option(
    "--line",
    is_flag=True,
    expose_value=False,
    help="Print one line from the state file. It always exits 0.",
)
@click.option(
    "--state-file",
    metavar="PATH",
    shell_complete=complete_files,
    help="For --line: what `serve --state-file` keeps.",
)
@silence_option
def status(
    folder: Path | None,
    as_json: bool,
    watch: bool,
    state_file: str | None,
    silent_after: float,
) -> None:
    """Print the runs of a folder, with those that need attention first.

    It needs no server. Without DIR, it reads the same places as `serve`.

    \b
    Examples:
      traceviz status
      traceviz status ~/.traceviz/issues --watch
      traceviz status --line --state-file ~/.traceviz/state.json
    """
    if state_file is not None:
        raise click.UsageError("--state-file is for --line.")
    if watch:
        if as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise click.UsageError("--watch needs a terminal, and cannot go with --json.")
        from traceviz.cli.board import run_board

        run_board(catalog_of(folder), silent_after)
        return
    snapshot = FleetView(load_library(catalog_of(folder)), silent_after).snapshot()
    if as_json:
        about = {"generatedAt": snapshot.generated_at, "totals": snapshot.totals}
        print_json(about | {"traces": snapshot.rows(snapshot.ranked)})
    else:
        from traceviz.cli.columns import print_status

        print_status(snapshot)
