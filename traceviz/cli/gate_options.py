"""The options with which `diagnose` is told what fails a run."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from traceviz.cli.options import Quantity
from traceviz.quantities import parse_dollars, parse_seconds, parse_tokens

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def words_option(name: str, choices: Sequence[str], help_text: str) -> Decorator:
    """Make an option of words from a list, which is repeated or holds commas."""
    choice = click.Choice(choices)

    def parse(context: click.Context, option: click.Parameter, given: Sequence[str]) -> list[str]:
        words = (word.strip().replace("-", "_") for text in given for word in text.split(","))
        return [choice.convert(word, option, context) for word in words]

    return click.option(name, multiple=True, metavar="WORDS", callback=parse, help=help_text)


def budget_options(prefix: str, whose: str) -> Decorator:
    """Make the three options of a budget. Time arrives in milliseconds."""
    tokens = click.option(
        f"--{prefix}-tokens",
        metavar="N",
        type=Quantity("count", parse_tokens),
        help=f"Fail if {whose} spent more tokens, cached ones included, such as 500k or 5M.",
    )
    time = click.option(
        f"--{prefix}-time",
        metavar="TIME",
        type=Quantity("duration", lambda text: max(1, round(1000 * parse_seconds(text)))),
        help=f"Fail if {whose} took longer, such as 90s or 20m.",
    )
    cost = click.option(
        f"--{prefix}-cost",
        metavar="USD",
        type=Quantity("dollars", parse_dollars),
        help=f"Fail if {whose} cost more dollars, such as 2.50, or spent tokens with no price.",
    )
    return lambda command: tokens(time(cost(command)))
