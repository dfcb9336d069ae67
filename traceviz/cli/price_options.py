"""`--prices`, for the commands that print a cost."""

import os

import click

from traceviz.cli.options import complete_files
from traceviz.pricing.user_prices import VARIABLE, user_prices


def _use(context: click.Context, _: click.Parameter, path: str | None) -> None:
    """Make the file the one that all of this process uses, and refuse a bad one at once."""
    if path:
        os.environ[VARIABLE] = path
    if not context.resilient_parsing:
        user_prices()


prices_option = click.option(
    "--prices",
    metavar="FILE",
    expose_value=False,
    callback=_use,
    shell_complete=complete_files,
    help=f"Your own prices.  [default: ${VARIABLE}, else ~/.config/traceviz/prices.toml]",
)
