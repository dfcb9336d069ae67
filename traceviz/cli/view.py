"""`traceviz view`, and `traceviz FILE`"""

from typing import Any
from urllib.parse import quote

import click

from traceviz.cli.serving import ServerOptions, run_server, server_options
from traceviz.live.library import Library
from traceviz.reading import identify
from traceviz.watch.catalog import FileCatalog
from traceviz.watch.source import open_source


@click.command()
@click.argument("file")
@server_options
def view(file: str, **given: Any) -> None:
    """Open a trace in the browser, and follow it if it grows.

    FILE is a trace, an issue's folder, a .gz or .zst file, or - for standard input.
    """
    options = ServerOptions(**given)
    source = open_source(file)
    issue_id = identify(source)
    library = Library(FileCatalog(source, issue_id), poll=options.poll, damage=source.damage)
    with library.viewing(issue_id):
        run_server(library, options, f"#/trace/{quote(issue_id, safe='')}")
