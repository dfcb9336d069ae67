"""The option that says where a command writes traces."""

from pathlib import Path

import click

from traceviz.capture.paths import resolve_trace_dir

DIR_HELP = "The trace folder.  [default: $TRACEVIZ_DIR, else ~/.traceviz/issues]"


def _folder_in(_: click.Context, __: click.Parameter, text: str | None) -> Path | None:
    """It stays None if left out: an installed hook then follows Claude Code's $TRACEVIZ_DIR."""
    return resolve_trace_dir(text) if text else None


dir_option = click.option(
    "--dir",
    "trace_dir",
    type=click.Path(file_okay=False),
    callback=_folder_in,
    metavar="DIR",
    help=DIR_HELP,
)
