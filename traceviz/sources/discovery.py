"""The runs in a folder: traces, and agents' own transcripts. No symlink inside it is followed."""

import os
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from traceviz.agents.files import SUFFIXES, plain_first
from traceviz.agents.registry import all_agents, transcript_agents
from traceviz.capture.paths import TRACE_FILE
from traceviz.sources.detect_format import Detected, detect
from traceviz.sources.signature import Signature, signature_of
from traceviz.text import mend

# Enough for a folder for each year, month and day, below an agent's home.
_MAX_DEPTH = 4


class RunFile(NamedTuple):
    """A run's file, as a listing of its folder shows it."""

    id: str
    path: str
    # None for a file that cannot change, or cannot be examined.
    signature: Signature | None
    # None for a `trace.jsonl`, which is listed whatever it holds.
    detected: Detected | None = None
    # It changes whenever a file of one of its subagents does, or a title kept outside it.
    subagents_checksum: int = 0
    subagents_bytes: int = 0

    @property
    def modified_ns(self) -> int:
        return self.signature.modified_ns if self.signature else 0

    def identify(self) -> Detected | None:
        """Return what its first lines say. Those of a `trace.jsonl` are read only now."""
        return self.detected or (detect(self.path, self.signature) if self.signature else None)

    def session_id(self) -> str | None:
        detected = self.identify()
        return detected.session_id(self.path) if detected else None


def agent_folders() -> list[Path]:
    """Return the folders in which agents keep this user's transcripts."""
    return [folder for agent in transcript_agents() for folder in agent.folders()]


def user_folders() -> list[Path]:
    """Return every folder in which this user may have runs."""
    return [folder for agent in all_agents() for folder in agent.folders()]


def runs_in(roots: list[Path]) -> dict[str, RunFile]:
    """Return the runs by id. A missing root has none. Raises if no root can be read."""
    found: list[RunFile] = []
    errors = []
    for root in dict.fromkeys(map(os.path.realpath, roots)):
        try:
            below = list(_runs_below(root, "", 0))
            found += [*filter(None, [_trace_in(root, os.path.basename(root))]), *below]
        except FileNotFoundError:
            continue
        except OSError as error:
            errors.append(error)
    if errors and not found:
        raise errors[0]
    present = {run.detected.head.id for run in found if run.detected}
    by_parent = _subagent_files_among(found)
    runs: dict[str, RunFile] = {}
    for run in found:
        if not _is_shown_under_parent(run, present):
            run_id = mend(run.id)
            while run_id in runs:  # Such as `a b` beside `a%20b`, or one id in two folders.
                run_id += "+"
            if run.detected and run.detected.is_transcript:
                files = [
                    *by_parent.get(run.detected.head.id, ()),
                    *_files_under(run.detected, run.path),
                ]
                title = run.detected.outside_title(run.path)
                if files or title:
                    checksum = zlib.crc32(repr((sorted(files), title)).encode())
                    size = sum(signature.size for _, signature in files)
                    run = run._replace(subagents_checksum=checksum, subagents_bytes=size)
            runs[run_id] = run if run.id == run_id else run._replace(id=run_id)
    return runs


def _files_under(session: Detected, path: str) -> list[tuple[str, Signature]]:
    files = session.agent.files_under(path)
    return [(file, now) for file in files if (now := signature_of(file, follow_symlinks=False))]


def _subagent_files_among(found: list[RunFile]) -> dict[str, list[tuple[str, Signature]]]:
    """Return the found files of each session's subagents, at any depth, by its id."""
    children = [(run, run.detected.head) for run in found if run.detected]
    parents = {head.id: head.parent_id for _, head in children if head.parent_id}
    by_parent = defaultdict(list)
    for run, head in children:
        ancestor, seen = head.parent_id, set()
        while ancestor and run.signature and ancestor not in seen:
            by_parent[ancestor].append((run.path, run.signature))
            seen.add(ancestor)
            ancestor = parents.get(ancestor)
    return by_parent


def _is_shown_under_parent(run: RunFile, present: set[str]) -> bool:
    if run.detected is None or run.detected.head.parent_id is None:
        return False
    return not run.detected.agent.lists_orphans or run.detected.head.parent_id in present


def _runs_below(folder: str, prefix: str, depth: int) -> Iterator[RunFile]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    files = [entry.path for entry in entries if entry.name.endswith(SUFFIXES)]
    for path in plain_first(files):
        if (name := os.path.basename(path)) == TRACE_FILE:
            continue
        signature = signature_of(path, follow_symlinks=False)
        if signature and (detected := detect(path, signature)):
            is_packed_trace = name.startswith(TRACE_FILE) and prefix
            yield RunFile(
                prefix[:-1] if is_packed_trace else detected.run_id(path), path, signature, detected
            )
    for entry in entries:
        if not entry.is_dir(follow_symlinks=False):
            continue
        name = prefix + unquote(entry.name)
        if trace := _trace_in(entry.path, name):
            yield trace
        elif depth < _MAX_DEPTH and entry.name[0] != "." and not _is_skipped(entry.name):
            with suppress(OSError):
                yield from _runs_below(entry.path, f"{name}/", depth + 1)


def _is_skipped(folder_name: str) -> bool:
    skipped = (name for agent in all_agents() for name in agent.skipped_folders)
    return folder_name == "node_modules" or folder_name in skipped


def _trace_in(folder: str, issue_id: str) -> RunFile | None:
    path = f"{folder}{os.sep}{TRACE_FILE}"
    try:
        signature = signature_of(path, follow_symlinks=False)
    except OSError:
        return RunFile(issue_id, path, None)  # Listed, so that reading it reports the cause.
    return RunFile(issue_id, path, signature) if signature else None
