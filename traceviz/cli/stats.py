"""`traceviz stats`"""

import click

from traceviz.cli.options import complete_files, json_option
from traceviz.cli.price_options import prices_option
from traceviz.cli.results import coloured, print_json, read_and_warn
from traceviz.cli.run_names import last_option, named_or_last
from traceviz.model.stats import ToolStats
from traceviz.text import one_line
from traceviz.timeline.keep import Keep
from traceviz.timeline.plain_text import facts_of, known_duration


@click.command()
@click.argument("file", required=False, shell_complete=complete_files)
@last_option
@json_option
@prices_option
def stats(file: str | None, last: bool, as_json: bool) -> None:
    """Print a trace's status, turns, tool calls and tokens.

    FILE is a trace or transcript, an issue's folder, a .gz, .zst or .zip, or - for standard input.
    It can also be a run's id, or a unique start of one.

    \b
    Examples:
      traceviz stats run/trace.jsonl
      traceviz stats 03a1382e
      traceviz stats - --json < run/trace.jsonl
    """
    figures = read_and_warn(named_or_last(file, last), Keep.FIGURES).stats()
    if as_json:
        print_json(figures)
        return
    print(one_line(" · ".join(filter(None, (figures.identifier, figures.title)))))
    for label, value in facts_of(figures):
        print(f"  {label:<12}{coloured(value, figures.status) if label == 'Status' else value}")
    if figures.resume_command:
        print(f"  {'Resume':<12}{figures.resume_command}")
    if figures.tool_breakdown:
        print()
        _print_tools(figures.tool_breakdown)


def _print_tools(tools: list[ToolStats]) -> None:
    names = [one_line(tool.tool_name) for tool in tools]
    width = max(len(name) for name in ["Tool", *names])
    print(f"  {'Tool':<{width}}  {'Calls':>7}  {'Failed':>7}  {'Time':>13}")
    for name, tool in zip(names, tools, strict=True):
        time = known_duration(tool.total_duration_ms)
        print(f"  {name:<{width}}  {tool.count:>7,}  {tool.error_count:>7,}  {time:>13}")
