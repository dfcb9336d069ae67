"""What the commands that ask the history share: `--dir`, the filters, and opening it."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from traceviz.cli.options import check_folder, history_dir_option
from traceviz.cli.output import progress_line, warn
from traceviz.errors import TracevizError
from traceviz.history.filters import NAMES, parse_filters
from traceviz.history.history import History
from traceviz.history.ids import places
from traceviz.text import as_typed

# Each filter's metavar and help.
_OPTIONS = {
    "since": ("WHEN", "From then on: 2026-03-01, 2026-03-01T14:30, today, yesterday or 7d."),
    "until": ("WHEN", "Up to then. A date includes its day."),
    "project": ("NAME", "Only runs in the repository of this name or path."),
    "branch": ("NAME", "Only runs on this branch."),
    "agent": ("NAME", "Only this agent's runs, such as claude or codex."),
    "model": ("NAME", "Only runs that used a model with this in its name."),
    "file": ("PATH", "Only runs that changed a file whose path ends so."),
    "finding": ("KIND", "Only runs with a finding of this kind, such as loop."),
}


def history_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass the command a `history` and `filters` in their place.

    An empty history is no error: the command gives its empty answer, and stderr says where it
    looked.
    """

    @wraps(command)
    def with_history(folder: Path | None, **given: Any) -> None:
        try:
            filters = parse_filters({name: as_typed(given.pop(name) or "") for name in NAMES})
        except TracevizError as error:
            raise click.UsageError(f"{error}.", click.get_current_context()) from None
        if folder:
            check_folder(folder)
        folders = [folder] if folder else None
        with progress_line() as progress:
            history = History.open(folders, lambda done: progress("Indexing", done))
        for path, cause in history.unreadable.items():
            warn(f"{path} is left out: {cause}")
        if not (runs := history.runs()):
            warn(f"no run was found in {places(history.folders)}")
        command(history=history, filters=filters.widened(runs), **given)

    decorated: Callable[..., None] = with_history
    for name in reversed(NAMES):
        metavar, text = _OPTIONS[name]
        decorated = click.option(f"--{name}", metavar=metavar, help=text)(decorated)
    return history_dir_option(decorated)
