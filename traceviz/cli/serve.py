"""`traceviz serve`"""

from pathlib import Path
from typing import Any

import click

from traceviz.capture.paths import default_trace_dir
from traceviz.cli.output import warn
from traceviz.cli.serving import ServerOptions, run_server, server_options
from traceviz.errors import TracevizError
from traceviz.live.library import Library
from traceviz.watch.catalog import FolderCatalog


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=Path)
@server_options
def serve(folder: Path | None, **given: Any) -> None:
    """List the traces in a folder, and show each of them live.

    DIR defaults to $TRACEVIZ_DIR, else ~/.traceviz/issues. It need not exist yet.
    """
    options = ServerOptions(**given)
    folder = folder or default_trace_dir()
    if not folder.exists():
        warn(f"{folder} does not exist yet; waiting for it")
    elif not folder.is_dir():
        raise TracevizError(f"{folder} is not a folder; to open one trace, use `traceviz FILE`")
    run_server(Library(FolderCatalog(folder), poll=options.poll), options)
