"""`traceviz view`, and `traceviz FILE`"""

from typing import Any

import click

from traceviz.cli.folders import read_quietly
from traceviz.cli.options import complete_files
from traceviz.cli.serving import ServerOptions, serve_trace, server_options
from traceviz.errors import TracevizError
from traceviz.run import Run
from traceviz.sources.discovery import RunFile, runs_in, user_folders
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
    """Return the path of the fullest file of the session that was written to last."""
    runs = [run for run in runs_in(user_folders()).values() if run.signature and run.signature.size]
    if not runs:
        raise TracevizError(f"no run was found in {', '.join(map(str, user_folders()))}")
    runs.sort(key=lambda run: -run.modified_ns)
    originals = {run.session_id() for run in runs if _is_original(run)}
    # The time of an import or an archive is when it was made, and not when the agent worked.
    newest = next(run for run in runs if not (_is_copied(run) and run.session_id() in originals))
    sessions = {newest.session_id()}
    if not _is_original(newest):  # A trace can hold several.
        sessions |= {part.key for part in read_quietly([newest]).runs[newest.id].sessions}
    rivals = [run for run in runs if run is newest or run.session_id() in sessions - {None}]
    if len(rivals) == 1:
        return newest.path
    library = read_quietly(rivals)
    return library.copies.listed_for(library.runs[newest.id]).path


def _is_original(run: RunFile) -> bool:
    return bool(run.detected and run.detected.is_transcript) and not _is_copied(run)


def _is_copied(run: RunFile) -> bool:
    detected = run.identify()
    return bool(detected and detected.imported_from) or not run.path.endswith(".jsonl")
