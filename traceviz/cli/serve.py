"""`traceviz serve`"""

from pathlib import Path
from typing import Any

import click

from traceviz.cli.output import warn
from traceviz.cli.serving import ServerOptions, run_server, server_options
from traceviz.errors import TracevizError
from traceviz.live.catalogs import FolderCatalog
from traceviz.live.library import Library
from traceviz.transcripts.folders import user_folders


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=Path)
@server_options
def serve(folder: Path | None, **given: Any) -> None:
    """List the traces and transcripts in a folder, and show each of them live.

    DIR need not exist yet. Without it, this shows the default trace folder and this user's
    Lorenz, Claude Code and Codex runs. Those are not redacted, so the link has an access token.
    """
    options = ServerOptions(**given, private=folder is None)
    if folder and not folder.exists():
        warn(f"{folder} does not exist yet; waiting for it")
    elif folder and not folder.is_dir():
        raise TracevizError(f"{folder} is not a folder; to open one trace, use `traceviz FILE`")
    catalog = FolderCatalog(*([folder] if folder else user_folders()))
    run_server(Library(catalog, poll=options.poll), options)
