"""`traceviz usage`"""

import click

from traceviz.cli.history_options import history_options
from traceviz.cli.options import json_option
from traceviz.cli.price_options import prices_option
from traceviz.cli.results import print_json
from traceviz.history.filters import Filters
from traceviz.history.history import History
from traceviz.history.usage import report


@click.command()
@click.option(
    "--by",
    type=click.Choice(report.GROUPINGS),
    default="day",
    show_default=True,
    help="What each row is.",
)
@history_options
@prices_option
@json_option
def usage(history: History, filters: Filters, by: str, as_json: bool) -> None:
    """Print the tokens and dollars that all of your runs spent.

    Each request counts once, by its own time and model, so --since, --until and --model select
    requests. Cost is an estimate at list prices, unless the agent recorded it.

    \b
    Examples:
      traceviz usage
      traceviz usage --since 7d --by project
      traceviz usage --by run --model opus --json
    """
    result = report.usage(history, filters, by)
    if as_json:
        print_json(result)
    else:
        from traceviz.cli.usage_text import print_usage  # Only text needs it.

        print_usage(result, is_filtered=filters != Filters())
