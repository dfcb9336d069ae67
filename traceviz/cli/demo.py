"""`traceviz demo`"""

import shlex
from pathlib import Path
from typing import Any

import click
import msgspec

from traceviz.capture.emitter import TraceEmitter
from traceviz.cli.diagnosis_text import print_diagnosis
from traceviz.cli.options import dir_option, json_option
from traceviz.cli.output import warn
from traceviz.cli.results import print_json, read_and_warn
from traceviz.cli.serving import ServerOptions, serve_trace, server_options
from traceviz.errors import TracevizError
from traceviz.simulation.playback import claim_issue, playing, write_at_once
from traceviz.simulation.scenarios import SCENARIOS
from traceviz.simulation.script import TimedUpdate, build_script
from traceviz.sources.source import open_source
from traceviz.text import mend, printable


@click.command()
@click.option(
    "--scenario",
    type=click.Choice(list(SCENARIOS)),
    default="stuck",
    show_default=True,
    help="What the simulated agent does.",
)
@dir_option
@click.option(
    "--issue",
    metavar="ID",
    help="What follows `simulated-` in the id. One that is taken gets a number.  "
    "[default: the scenario]",
)
@json_option
@click.option("--stream", is_flag=True, help="Play it live in the viewer; the options below apply.")
@server_options
def demo(
    scenario: str,
    trace_dir: Path | None,
    issue: str | None,
    as_json: bool,
    stream: bool,
    **given: Any,
) -> None:
    """Write a simulated run to a new trace, and diagnose it or watch it live.

    \b
    Examples:
      traceviz demo
      traceviz demo --scenario degrading --stream
    """
    if stream and as_json:
        raise click.UsageError("--stream prints no report, so it does not go with --json.")
    script = build_script(SCENARIOS[scenario]())
    with TraceEmitter(trace_dir, block=True) as emitter:
        issue_id = claim_issue(emitter, issue or scenario)
        if stream:
            _stream(emitter, issue_id, script, ServerOptions(**given))
        else:
            write_at_once(emitter, issue_id, script)
            _report(emitter.trace_path(issue_id), as_json)


def _report(path: Path, as_json: bool) -> None:
    run = read_and_warn(str(path))
    if as_json:
        about = {"issueId": run.issue_id, "path": mend(str(path))}
        print_json(about | msgspec.to_builtins(run.diagnosis()))
    else:
        print_diagnosis(run.stats(), run.diagnosis())
        print(f"\nTo see it: traceviz {shlex.quote(printable(str(path)))}")


def _stream(
    emitter: TraceEmitter, issue_id: str, script: list[TimedUpdate], options: ServerOptions
) -> None:
    try:
        with playing(emitter, issue_id, script):
            source = open_source(emitter.trace_path(issue_id))
            serve_trace(source, issue_id, options)
    except TracevizError:
        emitter.clear(issue_id)  # The server never started, so no one saw this run begin.
        raise
    warn(f"wrote {source.name}")
