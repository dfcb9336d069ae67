"""The option that says where a command writes traces."""

from pathlib import Path

import click

DIR_HELP = "The trace folder.  [default: $TRACEVIZ_DIR, else ~/.traceviz/issues]"

dir_option = click.option(
    "--dir",
    "trace_dir",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help=DIR_HELP,
)
