"""`traceviz prune`"""

import os
from pathlib import Path

import click
from msgspec import Struct

from traceviz.capture.paths import resolve_trace_dir
from traceviz.cli.folders import DURATION, catalog_of, folder_argument, load_library
from traceviz.cli.options import Quantity, json_option
from traceviz.cli.output import warn
from traceviz.cli.results import print_json
from traceviz.errors import TracevizError
from traceviz.fleet.fleet import clock_ms
from traceviz.index.store import Store
from traceviz.live.catalogs import FolderCatalog
from traceviz.quantities import parse_bytes
from traceviz.sources.discovery import RunFile
from traceviz.text import mend, one_line, plural, roughly
from traceviz.upkeep.prune import AgentFolders, PrunePlan, delete, is_trace_path, make_plan
from traceviz.upkeep.trace_files import TraceFile, size_text, trace_files_in


class Row(Struct, rename="camel", omit_defaults=True):
    """One trace in the report."""

    issue_id: str
    path: str
    size_bytes: int
    age_ms: int
    reason: str | None = None


class Report(Struct, rename="camel", kw_only=True):
    """What was deleted and what was kept, as `--json` prints it."""

    folder: str
    dry_run: bool
    # Those that went, or in a dry run would go.
    traces: list[Row] = []
    kept: list[Row] = []
    failed: list[Row] = []
    freed_bytes: int = 0
    remaining_bytes: int = 0
    size_reached: bool | None = None


@click.command()
@folder_argument
@click.option("--older-than", type=DURATION, help="Traces untouched for longer than this go.")
@click.option(
    "--max-size",
    type=Quantity("size", parse_bytes),
    help="The oldest traces go until the rest take no more than this.",
)
@click.option("--yes", is_flag=True, help="Delete them. Without this they are only listed.")
@json_option
def prune(
    folder: Path | None, older_than: float | None, max_size: float | None, yes: bool, as_json: bool
) -> None:
    """List old traces, and with --yes delete them.

    It never deletes a running trace, a file that is not one of our traces, or anything in an
    agent's own folders. DIR is by default $TRACEVIZ_DIR, else ~/.traceviz/issues.

    \b
    Examples:
      traceviz prune --older-than 30d
      traceviz prune ~/traces --max-size 1GB --yes
    """
    if older_than is None and max_size is None:
        raise click.UsageError("Give --older-than, --max-size or both.")
    place = resolve_trace_dir(folder)
    # Until something is recorded there is no default folder, which is no failure.
    traces = trace_files_in(load_library(_catalog(place))) if folder or place.exists() else []
    now_ms = clock_ms()
    report = Report(folder=mend(os.path.realpath(place)), dry_run=not yes)
    try:
        _carry_out(make_plan(traces, now_ms, older_than, max_size), report, now_ms)
    finally:
        Store().forget(str(it.path) for it in traces if not os.path.lexists(it.path))
    if max_size is not None:
        report.size_reached = report.remaining_bytes <= max_size
    (print_json if as_json else _print)(report)
    if max_size is not None and not report.size_reached:
        left = size_text(report.remaining_bytes)
        warn(f"{size_text(max_size)} cannot be reached: {left} is in traces that have to stay")
    if report.failed:
        click.get_current_context().exit(1)


def _catalog(folder: Path) -> FolderCatalog:
    agent_folders, real = AgentFolders(), Path(os.path.realpath(folder))
    if agent_folders.contains(real):
        raise TracevizError(
            f"{folder} belongs to an agent, so it is never pruned; name a trace folder"
        )

    def is_wanted(run: RunFile) -> bool:
        path = Path(run.path)
        return is_trace_path(path, real) and not agent_folders.contains(path)

    catalog = catalog_of(folder, is_wanted)
    os.scandir(folder).close()  # One that cannot be listed must not pass for empty.
    return catalog


def _carry_out(plan: PrunePlan, report: Report, now_ms: int) -> None:
    def row(trace: TraceFile, reason: str | None) -> Row:
        age_ms = max(0, now_ms - trace.touched_ms)
        return Row(
            trace.issue_id, mend(str(trace.path)), trace.size, age_ms, reason and mend(reason)
        )

    report.kept += [row(trace, reason) for trace, reason in plan.kept]
    for trace in plan.to_delete:
        try:
            spared = None if report.dry_run else delete(trace)
        except OSError as error:
            warn(str(error))
            cause = os.strerror(error.errno) if error.errno else str(error)
            report.failed.append(row(trace, cause))
        else:
            (report.kept if spared else report.traces).append(row(trace, spared))
    report.freed_bytes = sum(it.size_bytes for it in report.traces)
    report.remaining_bytes = plan.total_bytes - report.freed_bytes


def _print(report: Report) -> None:
    done = "would delete" if report.dry_run else "deleted"
    for verb, rows in ((done, report.traces), ("kept", report.kept), ("failed", report.failed)):
        for it in rows:
            name = one_line(it.issue_id + (f" ({it.reason})" if it.reason else ""))
            click.echo(f"{verb:<12} {roughly(it.age_ms):>8} {size_text(it.size_bytes):>11}  {name}")
    count, left = plural(len(report.traces), "trace"), size_text(report.remaining_bytes)
    total = f"{done.capitalize()} {count} ({size_text(report.freed_bytes)}), leaving {left}."
    click.echo(total + (" Add --yes to delete." if report.dry_run and report.traces else ""))
