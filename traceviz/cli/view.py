"""`traceviz view`, and `traceviz FILE`"""

from typing import Any

import click

from traceviz.cli.options import complete_files
from traceviz.cli.run_names import named_or_last
from traceviz.cli.serving import ServerOptions, serve_trace, server_options
from traceviz.run import Run
from traceviz.sources.source import open_source


@click.command()
@click.argument("file", required=False, shell_complete=complete_files)
@click.option("--last", is_flag=True, help="Open this user's newest run, behind an access token.")
@click.option("--event", metavar="ID", help="Open it at this event, such as 12 or 12.3.")
@server_options
def view(file: str | None, last: bool, event: str | None, **given: Any) -> None:
    """Open a trace in the browser, and follow it if it grows.

    FILE is a trace or transcript, an issue's folder, a .gz, .zst or .zip, or - for standard input.
    It can also be a run's id, or a unique start of one.

    \b
    Examples:
      traceviz view run/trace.jsonl
      traceviz view --last
      traceviz view 03a1382e --event 12
      traceviz view report.zip --port 0 --no-open
    """
    path = named_or_last(file, last)
    # A run that traceviz found for the user is as private as the rest of their history.
    options = ServerOptions(**given, private=path != file)
    source = open_source(path)
    serve_trace(source, Run.peek(source).issue_id, options, event)
