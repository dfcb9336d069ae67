"""What the commands that ask the history share: `--dir`, the filters, and opening it."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from traceviz.cli.output import progress_line
from traceviz.history.filters import Filters
from traceviz.history.history import History

_NAMES = ("project", "branch", "agent", "model", "file", "finding")


def history_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass the command a `history` and `filters` in their place."""

    @wraps(command)
    def with_history(folder: Path | None, **given: Any) -> None:
        filters = Filters(**{name: given.pop(name) for name in _NAMES})
        folders = [folder] if folder else None
        with progress_line() as progress:
            history = History.open(folders, lambda done: progress("Indexing", done))
        command(history=history, filters=filters, **given)

    decorated: Callable[..., None] = with_history
    for name in reversed(_NAMES):
        decorated = click.option(f"--{name}")(decorated)
    return click.option("--dir", "folder", type=Path, metavar="DIR")(decorated)
