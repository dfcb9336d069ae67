"""`traceviz view`, and `traceviz FILE`"""

from pathlib import Path
from typing import Any

import click

from traceviz.cli.options import complete_files
from traceviz.cli.run_names import named_or_last
from traceviz.cli.serving import ServerOptions, run_server, serve_trace, server_options
from traceviz.errors import TracevizError
from traceviz.run import Run
from traceviz.sources.source import open_source
from traceviz.sources.stores import listing_of


@click.command()
@click.argument("file", required=False, shell_complete=complete_files)
@click.option("--last", is_flag=True, help="Open this user's newest run, behind an access token.")
@click.option("--event", metavar="ID", help="Open it at this event, such as 12 or 12.3.")
@server_options
def view(file: str | None, last: bool, event: str | None, **given: Any) -> None:
    """Open a trace in the browser, and follow it if it grows.

    FILE is a trace or transcript, an issue's folder, a .gz, .zst or .zip, or - for standard input.
    It can also be a run's id, or a unique start of one. A store of many sessions, such as
    opencode.db, opens as their list.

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
    if listing := listing_of(path):
        if listing.error:
            raise TracevizError(listing.error)
        from traceviz.fleet.fleet import Fleet
        from traceviz.live.catalogs import FolderCatalog
        from traceviz.live.library import Library

        run_server(Fleet(Library(FolderCatalog(Path(path)), poll=options.poll)), options)
        return
    source = open_source(path)
    serve_trace(source, Run.peek(source).issue_id, options, event)
