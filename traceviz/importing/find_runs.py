"""Finds the runs that can be imported, and filters them."""

import os
from pathlib import Path, PureWindowsPath

from traceviz.errors import TracevizError
from traceviz.run import Run
from traceviz.sources.detect_format import detect
from traceviz.sources.discovery import RunFile, agent_folders, runs_in
from traceviz.sources.signature import signature_of
from traceviz.sources.source import open_source
from traceviz.sources.stores import listing_of
from traceviz.timeline.names import repository_of


def runs_at(name: str | None) -> list[RunFile]:
    """Return that transcript, those in that folder or store, or this user's. Newest first."""
    if name is not None and not (os.path.isdir(name) or _is_sound_store(name)):
        return [_named(name)]
    found = runs_in([Path(name)] if name else agent_folders()).values()
    files = [file for file in found if file.detected and file.detected.is_transcript]
    return sorted(files, key=lambda file: -file.modified_ns)


def _is_sound_store(name: str) -> bool:
    listing = listing_of(name)
    return listing is not None and not listing.error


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


def issue_id_of(file: RunFile) -> str:
    """Return the imported trace's id. It differs from the run's own, as a server may list both."""
    assert file.detected is not None
    return f"{file.detected.agent.short_name}-{own_id(file)}"


def issue_ids_of(files: list[RunFile]) -> dict[str, str]:
    """Return those ids by path. Where an agent gave runs one id, the later ones get a `+`."""
    paths: dict[str, str] = {}
    for file in sorted(files, key=lambda file: file.id):
        issue_id = issue_id_of(file)
        while issue_id in paths:
            issue_id += "+"
        paths[issue_id] = file.path
    return {path: issue_id for issue_id, path in paths.items()}


def own_id(file: RunFile) -> str:
    assert file.detected is not None
    return file.detected.run_id(file.path)


def project_of(file: RunFile) -> str | None:
    found = file.detected
    return found.head.project or found.agent.outside_project(file.path) if found else None


def in_project(files: list[RunFile], name: str) -> list[RunFile]:
    """Filter runs by their folder's whole path or its name, or else by any part of its path."""
    wanted = os.path.abspath(name) if name in (".", "..") else name.rstrip("/\\")
    projects = [(file, project) for file in files if (project := project_of(file))]
    exact = [file for file, project in projects if wanted in _names_of(project)]
    return exact or [file for file, project in projects if wanted.casefold() in project.casefold()]


def _names_of(folder: str) -> set[str]:
    folders = folder, repository_of(folder)
    return {*folders, *(PureWindowsPath(it).name for it in folders)}
