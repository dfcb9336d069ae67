"""`traceviz events`"""

import click

from traceviz.cli.events_text import EventPrinter
from traceviz.cli.options import complete_files, json_option
from traceviz.cli.price_options import prices_option
from traceviz.cli.results import read_and_warn
from traceviz.cli.run_names import last_option, named_or_last
from traceviz.text import as_typed
from traceviz.timeline.search import Query


@click.command()
@click.argument("file", required=False, shell_complete=complete_files)
@last_option
@json_option
@prices_option
@click.option("--errors", is_flag=True, help="Only what failed, was interrupted or never finished.")
@click.option("--tool", "tools", multiple=True, metavar="NAME", help="Only this tool. Repeatable.")
@click.option("--grep", metavar="TEXT", help="Only events that hold this text, in any letter case.")
@click.option("--follow", "-f", is_flag=True, help="Go on printing as the file grows.")
def events(
    file: str | None,
    last: bool,
    as_json: bool,
    errors: bool,
    tools: tuple[str, ...],
    grep: str | None,
    follow: bool,
) -> None:
    """Print a trace's events, one on each line.

    FILE is a trace or transcript, an issue's folder, a .gz, .zst or .zip, or - for standard input.
    It can also be a run's id, or a unique start of one.

    In JSON a subagent's events are nested under its call, but with a filter or --follow each
    event has a line of its own. With --follow an event is printed again when it changes, and
    the last line with an id is the one that holds.

    \b
    Examples:
      traceviz events run/trace.jsonl --errors
      traceviz events run/trace.jsonl --tool Bash --grep pytest
      traceviz events run/trace.jsonl --follow --json
    """
    file = named_or_last(file, last)
    query = None if grep is None else Query(as_typed(grep))
    names = {as_typed(tool).casefold() for tool in tools}
    printer = EventPrinter(as_json, errors, names, query)
    if follow:
        from traceviz.cli.events_follow import follow_file

        follow_file(file, printer)
        return
    run = read_and_warn(file)
    printer.print_all(run)
    run.check_unchanged()
