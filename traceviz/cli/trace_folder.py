"""The option that says where a command writes traces."""

import os
from pathlib import Path

import click

DIR_HELP = "The trace folder.  [default: $TRACEVIZ_DIR, else ~/.traceviz/issues]"


def _folder_in(_: click.Context, __: click.Parameter, text: str | None) -> Path | None:
    """A shell leaves the `~` in `--dir=~/x`, and gives an empty value for an unset variable."""
    return Path(os.path.expanduser(text)) if text else None


dir_option = click.option(
    "--dir",
    "trace_dir",
    type=click.Path(file_okay=False),
    callback=_folder_in,
    metavar="DIR",
    help=DIR_HELP,
)
