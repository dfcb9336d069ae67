"""Options that several commands share, and shell completion for those that name files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from traceviz.capture.paths import resolve_trace_dir
from traceviz.errors import TracevizError
from traceviz.quantities import BadQuantity

DIR_HELP = "The trace folder.  [default: $TRACEVIZ_DIR, else ~/.traceviz/issues]"


class Quantity(click.ParamType):  # type: ignore[type-arg]  # It is generic only in the newest click.
    """An option's type for a number with a unit, such as `30d` or `1GB`."""

    def __init__(self, name: str, parse: Callable[[str], float]) -> None:
        self.name = name
        self._parse = parse

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        try:
            return self._parse(value)
        except BadQuantity as error:
            self.fail(f"{error}.", param, ctx)


def complete_files(_: click.Context, __: click.Parameter, incomplete: str) -> list[CompletionItem]:
    return [CompletionItem(incomplete, type="file")]


def complete_folders(
    _: click.Context, __: click.Parameter, incomplete: str
) -> list[CompletionItem]:
    return [CompletionItem(incomplete, type="dir")]


def check_folder(folder: Path) -> None:
    """Raise unless it is a folder, or an agent's store, which holds runs as a folder does."""
    if folder.is_dir():
        return
    from traceviz.sources.stores import listing_of  # It loads every agent.

    if not listing_of(str(folder)):
        raise TracevizError(
            f"{folder} is not a folder" if folder.exists() else f"{folder} does not exist"
        )


def _folder_in(_: click.Context, __: click.Parameter, text: str | None) -> Path | None:
    """Resolve `--dir`. Left out it is None, so an installed hook follows $TRACEVIZ_DIR."""
    return resolve_trace_dir(text) if text else None


dir_option = click.option(
    "--dir",
    "trace_dir",
    type=click.Path(file_okay=False),
    callback=_folder_in,
    metavar="DIR",
    help=DIR_HELP,
)
history_dir_option = click.option(
    "--dir",
    "folder",
    type=Path,
    metavar="DIR",
    shell_complete=complete_folders,
    help="Read the runs in this folder.  [default: the same places as `serve`]",
)
issue_option = click.option(
    "--issue",
    "issue_id",
    metavar="ID",
    help="Record every session in this issue's trace.  [default: a trace for each session]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
