"""`traceviz view`, and `traceviz FILE`"""

from typing import Any

import click

from traceviz.cli.options import complete_files
from traceviz.cli.serving import ServerOptions, serve_trace, server_options
from traceviz.errors import TracevizError
from traceviz.run import Run
from traceviz.sources.discovery import runs_in, user_folders
from traceviz.sources.source import open_source


@click.command()
@click.argument("file", required=False, shell_complete=complete_files)
@click.option("--last", is_flag=True, help="Open this user's newest run, behind an access token.")
@server_options
def view(file: str | None, last: bool, **given: Any) -> None:
    """Open a trace in the browser, and follow it if it grows.

    FILE is a trace or transcript, an issue's folder, a .gz, .zst or .zip, or - for standard input.

    \b
    Examples:
      traceviz view run/trace.jsonl
      traceviz view --last
      traceviz view report.zip --port 0 --no-open
    """
    if last == (file is not None):
        raise click.UsageError("Name a FILE, or give --last.")
    options = ServerOptions(**given, private=last)
    source = open_source(file or _newest())
    serve_trace(source, Run.peek(source).issue_id, options)


def _newest() -> str:
    runs = [run for run in runs_in(user_folders()).values() if run.signature and run.signature.size]
    if not runs:
        raise TracevizError(f"no run was found in {', '.join(map(str, user_folders()))}")
    return max(runs, key=lambda run: run.modified_ns).path
