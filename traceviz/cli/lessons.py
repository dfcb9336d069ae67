"""`traceviz lessons`"""

import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterator

import click

from traceviz.cli.history_options import history_options
from traceviz.cli.options import json_option
from traceviz.cli.output import warn
from traceviz.cli.results import print_json, styled
from traceviz.export.markdown import sentence
from traceviz.history.filters import Filters
from traceviz.history.history import History
from traceviz.history.lessons import report
from traceviz.history.lessons.records import Example, Lesson, LessonReport
from traceviz.text import duration, one_line, plural

_WEEKS_SHOWN = 12
_EXAMPLES_SHOWN = 3
_INDENT = "    "


@click.command()
@history_options
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=report.DEFAULT_LIMIT,
    show_default=True,
    metavar="N",
    help="At most so many; 0 for all.",
)
@click.option("--markdown", is_flag=True, help="Print lines to paste into CLAUDE.md or AGENTS.md.")
@json_option
def lessons(history: History, filters: Filters, limit: int, markdown: bool, as_json: bool) -> None:
    """Print the mistakes that recur across runs, the costliest first.

    Each has advice, a count for each week, and examples to open. Costs are estimates.

    \b
    Examples:
      traceviz lessons --since 30d
      traceviz lessons --project shop --markdown
    """
    if markdown and as_json:
        raise click.UsageError("Give either --markdown or --json.")
    found = report.lessons(history, filters, limit)
    if as_json:
        print_json(found)
    elif not found.lessons:
        warn(f"no mistake recurs in two runs ({found.runs:,} read)")
    elif markdown:
        for advice in dict.fromkeys(lesson.advice for lesson in found.lessons):
            print(f"- {sentence(advice)}")
    else:
        print("\n".join(_lines(found)))
        print(f"Open an example with: {_view_command(found.lessons[0].examples[0], history)}")


def _lines(found: LessonReport) -> Iterator[str]:
    for number, lesson in enumerate(found.lessons, 1):
        yield styled(_wrapped(lesson.summary, f"{number}.".ljust(len(_INDENT))), "yellow")
        yield from map(_wrapped, _details(lesson))
        yield ""
    shown = f"{len(found.lessons):,} of {plural(found.total, 'lesson')}"
    more = " --limit 0 prints all." if len(found.lessons) < found.total else ""
    yield f"{shown} from {plural(found.runs, 'run')}. Costs are estimates.{more}"


def _view_command(example: Example, history: History) -> str:
    """Return the command that opens an example. Only the user's own runs go by id."""
    name = example.issue_id
    if click.get_current_context().params["folder"] or name.startswith("-"):
        name = next(it.path for it in history.runs() if it.issue_id == name)
    return one_line(shlex.join(["traceviz", "view", name, "--event", example.event_id]))


def _details(lesson: Lesson) -> Iterator[str]:
    dates = " to ".join(dict.fromkeys([lesson.first_date, lesson.last_date]))
    time, tokens = lesson.time_lost_ms, lesson.tokens_lost
    amounts = [duration(time) if time else "", plural(tokens, "token") if tokens else ""]
    lost = " and ".join(filter(None, amounts))
    cost = f"; about {lost} lost" if lost else ""
    yield f"{plural(lesson.count, 'time')} in {plural(lesson.runs, 'run')}, {dates}{cost}"
    weeks = lesson.weekly[-_WEEKS_SHOWN:]
    yield f"By week from {weeks[0].week}: {' '.join(str(week.count) for week in weeks)}"
    yield f"Advice: {lesson.advice}"
    for example in lesson.examples[:_EXAMPLES_SHOWN]:
        yield f"{one_line(example.issue_id)}#{example.event_id}  {example.text}"


def _wrapped(text: str, margin: str = _INDENT) -> str:
    """Fit a line to the terminal. A pipe gets it whole."""
    if not sys.stdout.isatty():
        return margin + text
    width = max(20, shutil.get_terminal_size().columns)
    return textwrap.fill(
        text, width, initial_indent=margin, subsequent_indent=f"{_INDENT}  ", break_on_hyphens=False
    )
