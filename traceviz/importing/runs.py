"""The runs that can be imported, and choosing among them."""

import os
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from traceviz.errors import TracevizError
from traceviz.reading import identify
from traceviz.splitting import BATCH_BYTES
from traceviz.timeline.keep import Keep
from traceviz.timeline.parser import Parser
from traceviz.timeline.stats import summarize
from traceviz.transcripts.folders import Found, agent_folders, runs_in
from traceviz.transcripts.heads import identity_of
from traceviz.watch.signature import signature_of
from traceviz.watch.source import decompressed, open_source

# A transcript has its title, or at least its first prompt, this near its start.
_TITLE_BYTES = 2 * BATCH_BYTES


def runs_at(name: str | None) -> list[Found]:
    """The transcript of that name, those in that folder, or else this user's. Newest first."""
    if name is not None and not os.path.isdir(name):
        return [_named(name)]
    found = runs_in([Path(name)] if name else agent_folders()).values()
    runs = [run for run in found if run.identity and run.identity.is_transcript]
    return sorted(runs, key=lambda run: -run.modified_ns)


def _named(name: str) -> Found:
    if name == "-":
        raise TracevizError("an import needs a file, since its subagents lie beside it")
    identify(open_source(name))
    signature = signature_of(name, follow_symlinks=True)
    identity = signature and identity_of(name, signature)
    if identity is None:
        raise TracevizError(f"{name}: no conversation has begun in it")
    if not identity.is_transcript:
        raise TracevizError(f"{name}: a trace already; `traceviz emit` copies one, redacted")
    return Found(identity.run_id(name), name, signature, identity)


def issue_id_of(run: Found) -> str:
    """It differs from the run's own id, since a server may list both."""
    assert run.identity is not None
    return f"{run.identity.format.partition('-')[0]}-{own_id(run)}"


def own_id(run: Found) -> str:
    assert run.identity is not None
    return run.identity.run_id(run.path)


def project_of(run: Found) -> str | None:
    return run.identity.head.project if run.identity else None


def in_project(runs: list[Found], name: str) -> list[Found]:
    """By the folder's whole path, or else its name, or else any part of its path."""
    wanted = os.path.abspath(name) if name in (".", "..") else name.rstrip("/\\")
    projects = [(run, project) for run in runs if (project := project_of(run))]
    exact = [run for run, project in projects if wanted in (project, PureWindowsPath(project).name)]
    return exact or [run for run, project in projects if wanted.casefold() in project.casefold()]


def with_id(runs: list[Found], prefix: str) -> list[Found]:
    return [run for run in runs if own_id(run).startswith(prefix)]


def title_of(run: Found) -> str | None:
    parser = Parser(Keep.SUMMARY)
    with open(run.path, "rb") as file:
        plain, damage = decompressed(file)
        with suppress(*damage):
            parser.feed(plain.read(_TITLE_BYTES))
    return summarize(parser, run.id, stale=False).title
