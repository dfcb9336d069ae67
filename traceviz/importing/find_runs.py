"""The runs that can be imported, and choosing among them."""

import os
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from traceviz.errors import TracevizError
from traceviz.run import Run
from traceviz.sources.detect_format import detect
from traceviz.sources.discovery import RunFile, agent_folders, runs_in
from traceviz.sources.signature import signature_of
from traceviz.sources.source import open_source
from traceviz.splitting import BATCH_BYTES

# A transcript has its title, or at least its first prompt, this near its start.
_TITLE_BYTES = 2 * BATCH_BYTES


def runs_at(name: str | None) -> list[RunFile]:
    """The transcript of that name, those in that folder, or else this user's. Newest first."""
    if name is not None and not os.path.isdir(name):
        return [_named(name)]
    found = runs_in([Path(name)] if name else agent_folders()).values()
    runs = [run for run in found if run.detected and run.detected.is_transcript]
    return sorted(runs, key=lambda run: -run.modified_ns)


def _named(name: str) -> RunFile:
    if name == "-":
        raise TracevizError("an import needs a file, since its subagents lie beside it")
    Run.peek(open_source(name))
    signature = signature_of(name, follow_symlinks=True)
    detected = signature and detect(name, signature)
    if detected is None:
        raise TracevizError(f"{name}: no conversation has begun in it")
    if not detected.is_transcript:
        raise TracevizError(f"{name}: a trace already; `traceviz emit` copies one, redacted")
    return RunFile(detected.run_id(name), name, signature, detected)


def issue_id_of(run: RunFile) -> str:
    """It differs from the run's own id, since a server may list both."""
    assert run.detected is not None
    return f"{run.detected.agent.short_name}-{own_id(run)}"


def own_id(run: RunFile) -> str:
    assert run.detected is not None
    return run.detected.run_id(run.path)


def project_of(run: RunFile) -> str | None:
    return run.detected.head.project if run.detected else None


def in_project(runs: list[RunFile], name: str) -> list[RunFile]:
    """By the folder's whole path, or else its name, or else any part of its path."""
    wanted = os.path.abspath(name) if name in (".", "..") else name.rstrip("/\\")
    projects = [(run, project) for run in runs if (project := project_of(run))]
    exact = [run for run, project in projects if wanted in (project, PureWindowsPath(project).name)]
    return exact or [run for run, project in projects if wanted.casefold() in project.casefold()]


def with_id(runs: list[RunFile], prefix: str) -> list[RunFile]:
    return [run for run in runs if own_id(run).startswith(prefix)]


def title_of(run: RunFile) -> str | None:
    with suppress(TracevizError):
        return Run.peek(open_source(run.path), _TITLE_BYTES).title
    return None
