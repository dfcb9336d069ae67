"""What the commands that run a folder of traces share: its name, and reading all of it once."""

import logging
from collections.abc import Callable
from pathlib import Path

import click

from traceviz.cli.options import Quantity, check_folder, complete_folders
from traceviz.cli.output import log_to_stderr, progress_line, warn
from traceviz.digests.session_parts import first_session_name
from traceviz.errors import TracevizError
from traceviz.fleet.rows import SILENT_AFTER_S
from traceviz.live.catalogs import FolderCatalog, FoundCatalog
from traceviz.live.digested_run import DigestedRun
from traceviz.live.run_list import RunList, load_runs
from traceviz.quantities import parse_seconds
from traceviz.sources.discovery import RunFile, user_folders

DURATION = Quantity("duration", parse_seconds)

folder_argument = click.argument(
    "folder", metavar="[DIR]", required=False, type=Path, shell_complete=complete_folders
)
silence_option = click.option(
    "--silent-after",
    type=Quantity("duration", lambda text: parse_seconds(text, bare_unit="s")),
    default=f"{SILENT_AFTER_S:.0f}s",
    show_default=True,
    envvar="TRACEVIZ_SILENT_AFTER",
    show_envvar=True,
    help="Flag an open turn that has had no line for this long.",
)


def catalog_of(
    folder: Path | None, wanted: Callable[[RunFile], bool] | None = None
) -> FolderCatalog:
    """Return the catalog of a folder, or with no folder of the same places as `serve` shows."""
    if folder:
        check_folder(folder)
    return FolderCatalog(*([folder] if folder else user_folders()), wanted=wanted)


def load_library(catalog: FolderCatalog) -> RunList[DigestedRun]:
    """Get every run's digest from the index, which is refreshed first. Nothing is watched after."""
    log_to_stderr()
    try:
        return _loaded(catalog)
    except OSError as error:
        warn(str(error))
        raise TracevizError("the folder cannot be read") from None


def read_quietly(files: list[RunFile]) -> RunList[DigestedRun]:
    """Read these runs for their digests, and leave it to the caller to warn of their losses."""
    logging.disable(logging.WARNING)
    try:
        return _loaded(FoundCatalog(files))
    finally:
        logging.disable(logging.NOTSET)


def without_copies(files: list[RunFile]) -> list[RunFile]:
    """Return the files that would be listed. They are read only if two name the same session."""
    if len(set(map(first_session_name, files))) == len(files):
        return files
    listed = {run.issue_id for run in read_quietly(files).listed()}
    return [file for file in files if file.id in listed]


def _loaded(catalog: FolderCatalog) -> RunList[DigestedRun]:
    with progress_line() as progress:
        return load_runs(catalog, lambda done: progress("Indexing", done))
