"""`traceviz import`"""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import click
import filelock

from traceviz.capture.files import make_private_folder, trace_path
from traceviz.capture.paths import resolve_trace_dir
from traceviz.cli.folders import read_quietly, without_copies
from traceviz.cli.options import complete_files, dir_option, json_option
from traceviz.cli.output import warn
from traceviz.cli.results import print_json
from traceviz.cli.run_facts import cost_text, date_text
from traceviz.cli.run_names import path_of, runs_named
from traceviz.errors import TracevizError
from traceviz.fleet.rows import row_of
from traceviz.history.ids import AmbiguousRun
from traceviz.importing import find_runs
from traceviz.importing.importer import Importer, SourceChanged
from traceviz.model.times import iso_time
from traceviz.sources.discovery import RunFile, agent_folders
from traceviz.sources.signature import signature_of
from traceviz.sources.source import open_source
from traceviz.sources.stores import listing_of
from traceviz.text import mend_all, one_line, plural

_WATCH_S = 0.25


@click.command("import")
@click.argument("file", required=False, shell_complete=complete_files)
@click.option("--last", is_flag=True, help="Your newest run, which is also the default.")
@click.option("--session", metavar="PREFIX", help="The run whose id begins so.")
@click.option("--project", metavar="NAME", help="Only runs in the folder of this name or path.")
@click.option("--all", "every", is_flag=True, help="Every run, not only the newest.")
@click.option("--list", "listing", is_flag=True, help="Show the runs, and import nothing.")
@click.option("--watch", is_flag=True, help="Keep up with the run until stopped.")
@dir_option
@click.option("--issue", metavar="ID", help="The trace's id.  [default: AGENT-SESSION]")
@click.option("--no-redact", is_flag=True, help="Store secrets as they are.")
@json_option
def import_(
    file: str | None,
    last: bool,
    session: str | None,
    project: str | None,
    every: bool,
    listing: bool,
    watch: bool,
    trace_dir: Path | None,
    issue: str | None,
    no_redact: bool,
    as_json: bool,
) -> None:
    """Copy an agent's run into the trace folder, redacted, and print the trace's path.

    The run is this user's newest, or FILE: a transcript, a folder of them, or a run's id or a
    unique start of one. Importing it again appends only what is new.

    \b
    Examples:
      traceviz import
      traceviz import --list
      traceviz import --all --project shop
    """
    if every and (watch or issue):
        raise click.UsageError("--all cannot go with --watch or --issue.")
    if last and (file or session or every):
        raise click.UsageError("--last cannot go with FILE, --session or --all.")
    runs = find_runs.runs_at(file and path_of(file))
    runs = find_runs.in_project(runs, project) if project else runs
    runs = runs_named(session, runs) if session else runs
    if listing:
        _list(runs, as_json)
    if not runs:
        places = file or ", ".join(map(str, agent_folders()))
        problem = f"no {'such ' if project or session else ''}run was found in {places}"
        if not listing:
            raise TracevizError(problem)
        warn(problem)
    if listing:
        return
    if session and not every and len(ids := list(dict.fromkeys(map(find_runs.own_id, runs)))) > 1:
        raise AmbiguousRun(session, ids)
    job = _ImportJob(resolve_trace_dir(trace_dir), redact=not no_redact, as_json=as_json)
    if every or (file and listing_of(file) and not (session or watch or issue)):
        job.import_all(without_copies(runs))
    else:
        newest = [run for run in runs if run.session_id() == runs[0].session_id()]
        job.import_one(without_copies(newest)[0], issue, watch=watch)


def _list(runs: list[RunFile], as_json: bool) -> None:
    rows = {it.issue_id: row_of(it) for it in read_quietly(runs).listed()}
    for run in (it for it in runs if it.id in rows):
        assert run.detected is not None
        updated = datetime.fromtimestamp(run.modified_ns / 1e9, UTC)
        session = find_runs.own_id(run)
        project, row = find_runs.project_of(run), rows[run.id]
        if as_json:
            facts = {"sessionId": session, "format": run.detected.agent.name, "path": run.path}
            labels = {"project": project, "title": row.title, "updatedAt": iso_time(updated)}
            cost = {"costUsd": row.cost_usd, "costIsEstimate": row.cost_is_estimate}
            print_json(mend_all(facts | labels | cost | {"branch": row.branch}))
        else:
            words = project, row.branch, cost_text(row.cost_usd, row.cost_is_estimate), row.title
            about = "  ".join(one_line(text) for text in words if text)
            when = date_text(iso_time(updated))
            print(f"{when}  {run.detected.agent.name:<11}  {one_line(session)}  {about}")


class _ImportJob:
    def __init__(self, folder: Path, *, redact: bool, as_json: bool) -> None:
        self._folder = folder
        self._redact = redact
        self._as_json = as_json

    def import_all(self, runs: list[RunFile]) -> None:
        """Import each run. One that cannot be imported stops no other."""
        failures, issue_ids = 0, find_runs.issue_ids_of(runs)
        total = sum(run.signature.size for run in runs if run.signature)
        label = f"Importing {plural(len(runs), 'run')}"
        with click.progressbar(length=total, label=label, file=sys.stderr) as bar:
            for run in runs:
                try:
                    self.import_one(run, issue_ids[run.path], progress=bar.update)
                except (TracevizError, OSError) as error:
                    warn(str(error))
                    failures += 1
        if failures:
            raise TracevizError(f"{failures} of {plural(len(runs), 'run')} could not be imported")

    def import_one(
        self,
        run: RunFile,
        issue_id: str | None,
        *,
        watch: bool = False,
        progress: Callable[[int], None] = lambda _: None,
    ) -> None:
        issue_id = find_runs.issue_id_of(run) if issue_id is None else issue_id
        trace = trace_path(self._folder, issue_id)
        source = open_source(run.path)
        with _import_lock(trace):
            importer = Importer(source, find_runs.own_id(run), issue_id, trace, redact=self._redact)
            importer.catch_up(live=watch, progress=progress)
            if self._as_json:
                facts = {"issueId": issue_id, "path": str(trace), "source": run.path}
                print_json(mend_all(facts | {"linesWritten": importer.written}))
            else:
                print(one_line(str(trace)))
            sys.stdout.flush()
            if watch:
                signal.signal(signal.SIGTERM, signal.default_int_handler)
                with suppress(KeyboardInterrupt):
                    while _is_still_there(run, may_be_rewritten=bool(source.made_from)):
                        time.sleep(_WATCH_S)
                        importer.catch_up(live=True)
                    raise SourceChanged(source, trace)
        for warning in importer.run.losses():
            warn(f"{run.path}: {warning}")
        if importer.dropped:
            warn(f"{run.path}: {plural(importer.dropped, 'update')} too large to store")


@contextmanager
def _import_lock(trace: Path) -> Iterator[None]:
    """Lock a trace, since two imports of one run would each write what is new."""
    if os.path.islink(trace.parent):
        raise TracevizError(f"{trace.parent} is a symbolic link, which traceviz does not follow")
    make_private_folder(trace.parent)
    try:
        with filelock.FileLock(trace.with_name(".import.lock"), timeout=0, mode=0o600):
            yield
    except filelock.Timeout:
        raise TracevizError(f"another import is writing {trace}") from None


def _is_still_there(run: RunFile, *, may_be_rewritten: bool) -> bool:
    was, now = run.signature, signature_of(run.path, follow_symlinks=True)
    if not (was and now):
        return False
    return may_be_rewritten or (now.inode == was.inode and now.size >= was.size)
