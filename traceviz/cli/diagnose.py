"""`traceviz diagnose`"""

import sys
from typing import Any, TextIO

import click
import msgspec

from traceviz.analysis.gate import (
    CHOICES,
    FAILED,
    UNREADABLE,
    Budget,
    Gate,
    Verdict,
    why_unfinished,
)
from traceviz.analysis.rules import KINDS
from traceviz.cli.diagnosis_text import print_diagnosis, print_outcome, print_verdict
from traceviz.cli.gate_options import budget_options, words_option
from traceviz.cli.options import complete_files, json_option
from traceviz.cli.output import warn
from traceviz.cli.price_options import prices_option
from traceviz.cli.results import print_json, read_and_warn
from traceviz.cli.run_names import last_option, newest_path, path_of
from traceviz.errors import TracevizError
from traceviz.text import as_typed


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, shell_complete=complete_files)
@last_option
@json_option
@prices_option
@click.option(
    "--check",
    is_flag=True,
    help=(
        "Exit with 0 if every run passes, 1 if not, 2 for a critical finding, and 3 if a FILE "
        "cannot be read. A run that did not finish never passes. The options below imply it."
    ),
)
@words_option(
    "--fail-on",
    CHOICES,
    "Fail on these kinds of finding, on this severity or worse, or on none.  [default: warning]",
)
@words_option("--ignore", KINDS, "Never fail on findings of these kinds.")
@budget_options("max", "a run")
@budget_options("max-total", "all runs together")
@click.option(
    "--summary",
    type=click.File("a", encoding="utf-8", lazy=False),
    metavar="PATH",
    help="Append the result as Markdown, such as to $GITHUB_STEP_SUMMARY. With -, print only that.",
)
def diagnose(
    files: tuple[str, ...],
    last: bool,
    as_json: bool,
    check: bool,
    fail_on: list[str],
    ignore: list[str],
    summary: TextIO | None,
    **limits: Any,
) -> None:
    """Say where and why a run went wrong: findings first, then scores.

    FILE is a trace or transcript, an issue's folder, a .gz, .zst or .zip, or - for standard input.
    It can also be a run's id, or a unique start of one.
    With --json, each run is one line.

    \b
    Examples:
      traceviz diagnose run/trace.jsonl
      traceviz diagnose run/trace.jsonl --check --json
      traceviz diagnose runs/*.jsonl --fail-on false_claim,weakened_check --max-tokens 5M
    """
    if last == bool(files):
        raise click.UsageError("Name a FILE or a run's id, or give --last.")
    files = files or (newest_path(),)
    check = any([check, fail_on, ignore, summary, *limits.values()])
    budget = Budget(limits["max_tokens"], limits["max_time"], limits["max_cost"])
    gate = Gate(fail_on or Gate.fail_on, ignore, budget)
    is_quiet = summary is not None and summary.name == "<stdout>"
    if is_quiet and as_json:
        raise click.UsageError("--json and --summary - both print; give --summary a file.")
    form = "nothing" if is_quiet else "json" if as_json else "text"
    verdicts = [
        _diagnose(file, gate, form, check=check, is_alone=len(files) == 1)
        for file in dict.fromkeys(files)
    ]
    total = Budget(limits["max_total_tokens"], limits["max_total_time"], limits["max_total_cost"])
    overruns = list(total.overruns([it.stats for it in verdicts if it.stats]))
    if summary:
        from traceviz.export.gate_summary import gate_summary  # Only this option needs it.

        summary.write(gate_summary(verdicts, overruns))
    if not check:
        sys.exit(any(it.exit_code == UNREADABLE for it in verdicts))
    for overrun in overruns:
        warn(f"in all, {overrun}")
    if form == "text" and len(verdicts) > 1:
        print_outcome(verdicts, overruns)
    sys.exit(max(FAILED * bool(overruns), *(it.exit_code for it in verdicts)))


def _diagnose(file: str, gate: Gate, form: str, *, check: bool, is_alone: bool) -> Verdict:
    """Print one file's report, and return its verdict. A check of many prints only verdicts."""
    name = as_typed(file)
    try:
        run = read_and_warn(path_of(file), diagnose=True)
    except TracevizError as error:
        warn(str(error))
        return Verdict(name, UNREADABLE, [str(error)])
    diagnosis, stats = run.diagnosis(), run.stats()
    cut = why_unfinished(run.timeline, file_is_cut=run.is_cut_off)
    verdict = gate.judge(name, stats, diagnosis, cut)
    if form == "json":
        outcome = {"passed": not verdict.exit_code, "reasons": verdict.reasons}
        more = {"file": name, "check": outcome} if check else {} if is_alone else {"file": name}
        print_json(msgspec.to_builtins(diagnosis) | more if more else diagnosis)
    elif form == "text":
        if is_alone or not check:
            print_diagnosis(stats, diagnosis)
            print(end="\n" if check or not is_alone else "")
        if check:
            print_verdict(verdict, with_findings=not is_alone)
    return verdict
