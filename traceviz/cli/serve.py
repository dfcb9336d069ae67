"""`traceviz serve`"""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from traceviz.cli.folders import folder_argument, silence_option
from traceviz.cli.options import complete_files
from traceviz.cli.output import warn
from traceviz.cli.serving import ServerOptions, run_server, server_options
from traceviz.errors import TracevizError
from traceviz.export.otlp import check_installed
from traceviz.fleet.alerts import Alerts
from traceviz.fleet.fleet import Fleet
from traceviz.live.catalogs import FolderCatalog
from traceviz.live.library import Library
from traceviz.sources.discovery import user_folders
from traceviz.sources.stores import listing_of


@click.command()
@folder_argument
@server_options
@silence_option
@click.option(
    "--on-alert",
    metavar="COMMAND",
    help="Run this shell command for each wait, loop or silence, with JSON on its stdin.",
)
@click.option(
    "--state-file",
    type=Path,
    metavar="PATH",
    shell_complete=complete_files,
    help="Keep a small JSON file for `status --line`.",
)
@click.option(
    "--otlp-endpoint",
    metavar="URL",
    help="Send each turn, as it ends, to this OpenTelemetry backend, over OTLP/HTTP.",
)
@click.option(
    "--otlp-content",
    is_flag=True,
    help="Also send prompts, replies, arguments and results, redacted.",
)
def serve(
    folder: Path | None,
    silent_after: float,
    on_alert: str | None,
    state_file: Path | None,
    otlp_endpoint: str | None,
    otlp_content: bool,
    **given: Any,
) -> None:
    """List the traces and transcripts in a folder, and show each of them live.

    DIR need not exist yet. Without it, this shows the default trace folder and this user's
    runs of every agent. Those are not redacted, so the link has an access token.

    \b
    Examples:
      traceviz serve
      traceviz serve ~/.traceviz/issues --state-file ~/.traceviz/state.json
      traceviz serve --silent-after 5m --on-alert ./notify.sh
    """
    if otlp_content and otlp_endpoint is None:
        raise click.UsageError("--otlp-content needs --otlp-endpoint")
    options = ServerOptions(**given, private=folder is None)
    if folder and not folder.exists():
        warn(f"{folder} does not exist yet; waiting for it")
    elif folder and not (folder.is_dir() or listing_of(str(folder))):
        raise TracevizError(f"{folder} is not a folder; to open one trace, use `traceviz FILE`")
    catalog = FolderCatalog(*([folder] if folder else user_folders()))
    library = Library(catalog, poll=options.poll)
    fleet = Fleet(library, silent_after)
    with ExitStack() as held:
        if state_file is not None:
            from traceviz.fleet.state_file import StateFile  # Its lock is slow to import.

            writer = held.enter_context(StateFile(fleet, state_file.expanduser()))
            library.background_jobs.append(writer.run)
        if on_alert:
            library.background_jobs.append(Alerts(fleet, on_alert).run)
        if otlp_endpoint is not None:
            held.callback(_forward(library, otlp_endpoint, content=otlp_content))
        run_server(fleet, options)


def _forward(library: Library, endpoint: str, *, content: bool) -> Callable[[], None]:
    check_installed()
    from traceviz.export.otlp.backend import Backend
    from traceviz.export.otlp.forwarder import Forwarder
    from traceviz.export.otlp.outbox import Outbox

    backend = Backend(endpoint)
    told = "with redacted content" if content else "without content"
    warn(f"forwarding the turns that end from now on to {backend.name}, {told}")
    return Forwarder(library, Outbox(backend), content=content).close
