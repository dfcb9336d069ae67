"""The runs in a folder: traces, and agents' transcripts and stores. It follows no symlink."""

import os
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from traceviz.agents.files import DOCUMENT_SUFFIX, SUFFIXES, plain_first
from traceviz.agents.registry import all_agents, transcript_agents
from traceviz.capture.paths import TRACE_FILE
from traceviz.sources.detect_format import Detected, detect
from traceviz.sources.signature import Signature, signature_of
from traceviz.sources.stores import Listing, listing_of, may_be_store, signature_of_session
from traceviz.text import mend

# Enough for a folder for each year, month and day, or for each job, trial and step.
_MAX_DEPTH = 5


class RunFile(NamedTuple):
    """A run's file, as a listing of its folder shows it."""

    id: str
    path: str
    # None for a file that cannot change, or cannot be examined.
    signature: Signature | None
    # None for a `trace.jsonl`, which is listed whatever it holds, and for an unreadable store.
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
            if listing := listing_of(root):
                found += _runs_in_store(listing)
                continue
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
    links = _links_among(found)
    parts = {it for path, own in links.items() for it in own if path not in links.get(it, ())}
    runs: dict[str, RunFile] = {}
    for run in {it.path: it for it in found}.values():
        if not (run.path in parts or _is_shown_under_parent(run, present)):
            run_id = mend(run.id)
            while run_id in runs:  # Such as `a b` beside `a%20b`, or one id in two folders.
                run_id += "+"
            if run.detected and run.detected.is_transcript:
                files = [
                    *by_parent.get(run.detected.head.id, ()),
                    *_with_signatures(
                        run.detected.agent.files_under(run.path, run.detected.head.id)
                    ),
                    *_with_signatures(links.get(run.path, ())),
                ]
                facts = run.detected.outside_facts(run.path)
                if files or facts:
                    checksum = zlib.crc32(ascii((sorted(files), facts)).encode())
                    size = sum(signature.size for _, signature in files)
                    run = run._replace(subagents_checksum=checksum, subagents_bytes=size)
            runs[run_id] = run if run.id == run_id else run._replace(id=run_id)
    return runs


def _links_among(found: list[RunFile]) -> dict[str, set[str]]:
    """Return the files that each document names, by itself or through others."""
    named = {run.path: run.detected.linked for run in found if run.detected and run.detected.linked}
    links: dict[str, set[str]] = {path: set() for path in named}
    for path, reached in links.items():
        ahead = list(named[path])
        while ahead:
            if (other := ahead.pop()) not in reached:
                reached.add(other)
                ahead += named.get(other, ())
    return links


def _runs_in_store(listing: Listing) -> Iterator[RunFile]:
    for path, session in listing.sessions.items():
        detected = Detected(listing.agent, session.head, stored_title=session.title)
        yield RunFile(session.head.id, path, signature_of_session(session), detected)
    if listing.error:  # Listed, so that reading it reports the cause.
        yield RunFile(os.path.basename(listing.store.path), listing.store.path, None)


def _with_signatures(files: Iterable[str]) -> list[tuple[str, Signature]]:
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
    # An agent that takes up a document again may copy it to a file of lines.
    copied = {path.removesuffix("l") for path in files}
    documents = [it.path for it in entries if it.name.endswith(DOCUMENT_SUFFIX)]
    runs = []
    for path in (*plain_first(files), *(it for it in documents if it not in copied)):
        if (name := os.path.basename(path)) == TRACE_FILE:
            continue
        signature = signature_of(path, follow_symlinks=False)
        if signature and (detected := detect(path, signature)):
            is_packed_trace = name.startswith(TRACE_FILE) and prefix
            run_id = prefix[:-1] if is_packed_trace else detected.run_id(path)
            runs.append(RunFile(run_id, path, signature, detected))
    owners = [it for it in runs if it.detected and it.detected.agent.stands_for_folder(it.path)]
    yield from owners or runs
    if owners:
        return
    for entry in entries:
        if entry.name.endswith(SUFFIXES) or entry.is_symlink():
            continue
        if may_be_store(entry.name) and (store := listing_of(entry.path)):
            yield from _runs_in_store(store)
            continue
        if not entry.is_dir():
            continue
        name = prefix + unquote(entry.name)
        if trace := _trace_in(entry.path, name):
            yield trace
        elif depth < _MAX_DEPTH and entry.name[0] != "." and not _is_skipped(entry.path):
            with suppress(OSError):
                yield from _runs_below(entry.path, f"{name}/", depth + 1)


def _is_skipped(folder: str) -> bool:
    skipped = (name for agent in all_agents() for name in agent.skipped_folders)
    return folder.endswith(tuple(f"{os.sep}{name}" for name in ("node_modules", *skipped)))


def _trace_in(folder: str, issue_id: str) -> RunFile | None:
    path = f"{folder}{os.sep}{TRACE_FILE}"
    try:
        signature = signature_of(path, follow_symlinks=False)
    except OSError:
        return RunFile(issue_id, path, None)  # Listed, so that reading it reports the cause.
    return RunFile(issue_id, path, signature) if signature else None
