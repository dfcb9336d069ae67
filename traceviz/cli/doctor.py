"""`traceviz doctor`"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from traceviz.agents.registry import transcript_agents
from traceviz.capture.paths import resolve_trace_dir
from traceviz.cli.folders import catalog_of, folder_argument, load_library
from traceviz.cli.options import json_option
from traceviz.cli.results import coloured, print_json
from traceviz.cli.serving import DEFAULT_PORT
from traceviz.errors import TracevizError
from traceviz.fleet.fleet import clock_ms
from traceviz.model.times import iso_time_of
from traceviz.quantities import parse_bytes, parse_seconds
from traceviz.text import mend, one_line
from traceviz.upkeep.checks import (
    EXIT_CODES,
    Check,
    Result,
    Threshold,
    check,
    check_against,
    overall,
    parse_count,
)
from traceviz.upkeep.hook_checks import check_errors, check_installation
from traceviz.upkeep.system_checks import check_port, check_transcripts, folder_checks, parse_port
from traceviz.upkeep.trace_checks import TraceChecks
from traceviz.upkeep.trace_files import trace_files_in

F = TypeVar("F", bound=Callable[..., Any])

_PARSERS: dict[str, Callable[[str], float]] = {
    "DURATION": parse_seconds,
    "SIZE": parse_bytes,
    "COUNT": parse_count,
    "PORT": parse_port,
}


def _threshold(option: str, kind: str, default: str, about: str) -> Callable[[F], F]:
    return click.option(
        option,
        metavar=kind,
        default=default,
        show_default=True,
        help=about,
        callback=lambda _, __, text: Threshold(option, text, _PARSERS[kind]),
    )


@click.command()
@folder_argument
@json_option
@_threshold("--newest-within", "DURATION", "24h", "Warn if the newest trace is older.")
@_threshold("--warn-unreadable", "COUNT", "1", "Warn at this many unreadable lines.")
@_threshold("--warn-dropped", "COUNT", "1", "Warn at this many dropped writes.")
@_threshold("--max-size", "SIZE", "256MiB", "Warn if the traces take more.")
@_threshold("--max-age", "DURATION", "30d", "Warn if the oldest trace is older.")
@_threshold("--errors-within", "DURATION", "24h", "Warn of hook errors this recent.")
@_threshold("--port", "PORT", str(DEFAULT_PORT), "The port that `serve` is to use.")
@click.option(
    "--require",
    "required",
    type=click.Choice(["hook", *(agent.short_name for agent in transcript_agents())]),
    multiple=True,
    help="Make it critical that the hook, or an agent's transcripts, are absent. Repeatable.",
)
def doctor(
    folder: Path | None, as_json: bool, required: tuple[str, ...], **limits: Threshold
) -> None:
    """Check the trace folder, the hook, the agents' transcripts and the port.

    Each check shows its measurement and its threshold. The exit status is 0 for ok, 1 for warn
    and 2 for critical. DIR is by default $TRACEVIZ_DIR, else ~/.traceviz/issues.

    \b
    Examples:
      traceviz doctor
      traceviz doctor ~/traces --max-size 2GB --require hook --json
    """
    is_chosen = bool(folder or os.environ.get("TRACEVIZ_DIR"))
    folder = resolve_trace_dir(folder).absolute()
    hook = check_installation(required="hook" in required)
    # Someone who only reads their agents' own files has no trace folder, and needs none.
    is_unused = not (is_chosen or os.path.lexists(folder)) and hook.status == "skipped"
    unused = Result("skipped", "nothing has been recorded") if is_unused else None
    checks = [
        *folder_checks(folder, unused),
        *_trace_checks(folder, limits, unused),
        *_machine_checks(hook, limits, required),
    ]
    status = overall(checks)
    if as_json:
        about = {"generatedAt": iso_time_of(clock_ms()), "folder": mend(str(folder))}
        print_json(about | {"status": status, "checks": checks})
    else:
        _print(checks)
        click.echo(f"\n{coloured(status, status)}: {one_line(str(folder))}")
    click.get_current_context().exit(EXIT_CODES[status])


def _trace_checks(folder: Path, limits: dict[str, Threshold], unused: Result | None) -> list[Check]:
    try:
        catalog = catalog_of(folder, lambda run: not (run.detected and run.detected.is_transcript))
        found = TraceChecks(trace_files_in(load_library(catalog)), clock_ms())
    except (TracevizError, OSError):
        problem = "cannot be read" if os.path.lexists(folder) else "does not exist"
        missing = unused or Result("warn", f"not measured: the folder {problem}")
        found = TraceChecks([], clock_ms(), missing)
    return [
        check_against("newestTrace", limits["newest_within"], "at most {} old", found.newest),
        check_against("unreadableLines", limits["warn_unreadable"], "below {}", found.unreadable),
        check_against("droppedWrites", limits["warn_dropped"], "below {}", found.dropped),
        check_against("retentionSize", limits["max_size"], "at most {}", found.size),
        check_against("retentionAge", limits["max_age"], "at most {} old", found.oldest),
    ]


def _machine_checks(
    hook: Result, limits: dict[str, Threshold], required: tuple[str, ...]
) -> list[Check]:
    checks = [
        check("hook", "installed for every event", hook),
        check_against(
            "hookErrors",
            limits["errors_within"],
            "none in the last {}",
            lambda window: check_errors(window, clock_ms(), is_installed=bool(hook.value)),
        ),
    ]
    for agent in transcript_agents():
        found = check_transcripts(agent, required=agent.short_name in required)
        checks.append(check(f"{agent.short_name}Transcripts", "at least 1", found, 1))
    wording = "{} is free, or traceviz has it"
    port = check_against("port", limits["port"], wording, lambda port: check_port(int(port)))
    return [*checks, port]


def _print(checks: list[Check]) -> None:
    status_width, name_width = len("critical"), max(len(it.name) for it in checks)
    for it in checks:
        lead = f"{coloured(it.status.ljust(status_width), it.status)}  {it.name:<{name_width}}"
        click.echo(f"{lead}  {it.measurement}  [threshold: {it.threshold}]")
        if it.advice:
            click.echo(" " * (status_width + name_width + 4) + it.advice)
