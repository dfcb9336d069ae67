"""How a command is told which run to read: by a path, by an id or its start, or by `--last`.

An id is looked up in a listing of the user's folders, so it needs no index.
"""

import os
from contextlib import suppress

import click

from traceviz.agents.files import is_compressed
from traceviz.errors import TracevizError
from traceviz.history.ids import AmbiguousRun, begins_with, places
from traceviz.sources.discovery import RunFile, runs_in, user_folders
from traceviz.sources.signature import on_disk
from traceviz.text import as_typed

last_option = click.option("--last", is_flag=True, help="Your newest run, in place of FILE.")


def named_or_last(name: str | None, last: bool) -> str:
    if last == (name is not None):
        raise click.UsageError("Name a FILE or a run's id, or give --last.")
    return newest_path() if name is None else path_of(name)


def path_of(name: str) -> str:
    """Return the file of the run with this id, or else the name itself, as a path.

    A path that exists wins. Raises `AmbiguousRun` if the ids of several runs begin so.
    """
    if name == "-" or os.path.isabs(name) or os.path.lexists(on_disk(name)):
        return name
    found: list[RunFile] = []
    with suppress(OSError):  # It is the missing path that the user needs to hear of.
        found = runs_named(as_typed(name), list(runs_in(user_folders()).values()))
    return only_run(as_typed(name), found).path if found else name


def runs_named(start: str, runs: list[RunFile]) -> list[RunFile]:
    """Return the run with this very id, or else all that go by a name which begins so."""
    exact = [run for run in runs if run.id == start]
    return exact or [run for run in runs if begins_with(start, run.id, run.session_id())]


def only_run(start: str, found: list[RunFile]) -> RunFile:
    """Return the one run that was found. Of the files of one session, that is the fullest."""
    if len(found) > 1:
        from traceviz.cli.folders import without_copies  # It is slow to import.

        if len(found := without_copies(found)) > 1:
            raise AmbiguousRun(start, [run.id for run in found])
    return found[0]


def newest_path() -> str:
    """Return the path of the fullest file of the session that was written to last."""
    from traceviz.cli.folders import read_quietly

    runs = [run for run in runs_in(user_folders()).values() if run.signature and run.signature.size]
    if not runs:
        raise TracevizError(f"no run was found in {places(user_folders())}")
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
    return bool(detected and detected.imported_from) or is_compressed(run.path)
