"""`traceviz diagnose`"""

import sys

import click

from traceviz.cli.diagnosis_text import print_diagnosis
from traceviz.cli.options import complete_files, json_option
from traceviz.cli.output import warn
from traceviz.cli.results import print_json, read_and_warn
from traceviz.errors import TracevizError

_EXIT_CODES = {"fine": 0, "warning": 1, "critical": 2}
_CANNOT_TELL = 3


@click.command()
@click.argument("file", shell_complete=complete_files)
@json_option
@click.option(
    "--check",
    is_flag=True,
    help="Exit with 0, 1 or 2 for fine, warning or critical, and 3 if FILE cannot be read.",
)
def diagnose(file: str, as_json: bool, check: bool) -> None:
    """Say where and why a run went wrong: findings first, then scores.

    FILE is a trace or transcript, an issue's folder, a .gz, .zst or .zip, or - for standard input.

    \b
    Examples:
      traceviz diagnose run/trace.jsonl
      traceviz diagnose run/trace.jsonl --check --json
    """
    try:
        run = read_and_warn(file, diagnose=True)
    except TracevizError as error:
        warn(str(error))
        sys.exit(_CANNOT_TELL if check else 1)
    diagnosis = run.diagnosis()
    if as_json:
        print_json(diagnosis)
    else:
        print_diagnosis(run.stats(), diagnosis)
    if check:
        sys.exit(max(_EXIT_CODES[diagnosis.level], run.summary().status == "failed"))
