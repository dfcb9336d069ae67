"""The runs in a folder: traces, and agents' own transcripts. No symlink inside it is followed."""

import os
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from traceviz.capture.paths import TRACE_FILE, resolve_trace_dir
from traceviz.text import mend
from traceviz.transcripts.children import plain_first, subagent_files
from traceviz.transcripts.heads import SUFFIXES, Identity, identity_of
from traceviz.watch.signature import Signature, signature_of

# Codex keeps a rollout four folders below its home.
_MAX_DEPTH = 4
_NEVER_RUNS = ("subagents", "tool-results", "node_modules")


class Found(NamedTuple):
    id: str
    path: str
    # None for a file that cannot change, or cannot be examined.
    signature: Signature | None
    # None for a `trace.jsonl`, which is listed whatever it holds.
    identity: Identity | None = None
    # It changes whenever a file of one of its subagents does.
    kin: int = 0

    @property
    def modified_ns(self) -> int:
        return self.signature.modified_ns if self.signature else 0


def agent_folders() -> list[Path]:
    """Where Claude Code and Codex keep this user's transcripts."""
    claude = os.environ.get("CLAUDE_CONFIG_DIR")
    claude_homes = [claude] if claude else ["~/.claude", "~/.config/claude"]
    codex = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()
    projects = [Path(home).expanduser() / "projects" for home in claude_homes]
    return [*projects, codex / "sessions", codex / "archived_sessions"]


def user_folders() -> list[Path]:
    """Every place in which this user may have runs."""
    return [resolve_trace_dir(), Path("~/.lorenz/issues").expanduser(), *agent_folders()]


def runs_in(roots: list[Path]) -> dict[str, Found]:
    """By id. A root that is missing has none; if every root is unreadable, that is raised."""
    found: list[Found] = []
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
    present = {run.identity.head.id for run in found if run.identity}
    kin = _kin_beside(found)
    runs: dict[str, Found] = {}
    for run in found:
        if not _is_shown_under_parent(run, present):
            run_id = mend(run.id)
            while run_id in runs:  # Such as `a b` beside `a%20b`, or one id in two folders.
                run_id += "+"
            if run.identity and run.identity.is_transcript:
                files = [*kin.get(run.identity.head.id, ()), *subagent_files(Path(run.path))]
                run = run._replace(kin=zlib.crc32(repr(sorted(files)).encode()) if files else 0)
            runs[run_id] = run if run.id == run_id else run._replace(id=run_id)
    return runs


def _kin_beside(found: list[Found]) -> dict[str, list[tuple[str, Signature]]]:
    """By the id of each session, the files of its subagents, at any depth, that were found."""
    children = [(run, run.identity.head) for run in found if run.identity]
    parents = {head.id: head.parent_id for _, head in children if head.parent_id}
    kin = defaultdict(list)
    for run, head in children:
        ancestor, seen = head.parent_id, set()
        while ancestor and run.signature and ancestor not in seen:
            kin[ancestor].append((run.path, run.signature))
            seen.add(ancestor)
            ancestor = parents.get(ancestor)
    return kin


def _is_shown_under_parent(run: Found, present: set[str]) -> bool:
    """A Codex subagent is an ordinary rollout, and stands alone if its parent is gone."""
    if run.identity is None or run.identity.head.parent_id is None:
        return False
    return run.identity.format != "codex" or run.identity.head.parent_id in present


def _runs_below(folder: str, prefix: str, depth: int) -> Iterator[Found]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    files = [entry.path for entry in entries if entry.name.endswith(SUFFIXES)]
    for path in plain_first(files):
        if (name := os.path.basename(path)) == TRACE_FILE:
            continue
        signature = signature_of(path, follow_symlinks=False)
        if signature and (identity := identity_of(path, signature)):
            is_packed_trace = name.startswith(TRACE_FILE) and prefix
            yield Found(
                prefix[:-1] if is_packed_trace else identity.run_id(path), path, signature, identity
            )
    for entry in entries:
        if not entry.is_dir(follow_symlinks=False):
            continue
        name = prefix + unquote(entry.name)
        if trace := _trace_in(entry.path, name):
            yield trace
        elif depth < _MAX_DEPTH and entry.name[0] != "." and entry.name not in _NEVER_RUNS:
            with suppress(OSError):
                yield from _runs_below(entry.path, f"{name}/", depth + 1)


def _trace_in(folder: str, issue_id: str) -> Found | None:
    path = f"{folder}{os.sep}{TRACE_FILE}"
    try:
        signature = signature_of(path, follow_symlinks=False)
    except OSError:
        return Found(issue_id, path, None)  # Listed, so that reading it reports the cause.
    return Found(issue_id, path, signature) if signature else None
