"""Where each agent keeps the files of a session's subagents. No symlink is followed."""

import os
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec

from traceviz.formats.transcript import Head
from traceviz.transcripts.heads import SUFFIXES, identity_of
from traceviz.watch.signature import Signature, signature_of

_MAX_SIDECAR_BYTES = 1 << 20


class ChildFile(NamedTuple):
    path: str
    signature: Signature
    head: Head


class _Sidecar(msgspec.Struct, rename="camel"):
    tool_use_id: str | None = None


def find_children(format_name: str, path: Path, ids: set[str]) -> list[ChildFile]:
    """The files of the subagents, at any depth, of the session at `path` that goes by `ids`."""
    return (_of_claude if format_name == "claude-code" else _of_codex)(path, ids)


def call_named_by(child: ChildFile) -> str | None:
    """Claude Code may say, in a file beside the subagent's, which call started it."""
    sidecar = f"{child.path.rpartition('.jsonl')[0]}.meta.json"
    try:
        if signature_of(sidecar, follow_symlinks=False):
            with open(sidecar, "rb") as file:
                return msgspec.json.decode(file.read(_MAX_SIDECAR_BYTES), type=_Sidecar).tool_use_id
    except (OSError, ValueError, RecursionError):
        pass  # It is only one of three ways to tell.
    return None


def _of_claude(path: Path, ids: set[str]) -> list[ChildFile]:
    stem = path.name.partition(".jsonl")[0]
    if stem.startswith("agent-"):
        return []
    beside = [each for each in _files_in(path.parent) if Path(each).name.startswith("agent-")]
    found = [child for child in _children(beside, "claude-code") if child.head.parent_id in ids]
    # The folder is named after the session, and still is when the file has been renamed.
    for name in {stem, *(each for each in ids if each.replace("-", "").isalnum())}:
        found += _children(_files_below(path.parent / name), "claude-code", known=True)
    return found


def subagent_files(path: Path) -> list[tuple[str, Signature]]:
    """Those in the folder that Claude Code names after a session's file. None is opened."""
    files = _files_below(path.parent / path.name.partition(".jsonl")[0])
    return [(file, now) for file in files if (now := signature_of(file, follow_symlinks=False))]


def _files_below(session_folder: Path) -> list[str]:
    folder = session_folder / "subagents"
    if not os.path.isdir(folder) or os.path.islink(session_folder) or os.path.islink(folder):
        return []
    return [each for inner, _, _ in os.walk(folder) for each in _files_in(Path(inner))]


def _of_codex(path: Path, ids: set[str]) -> list[ChildFile]:
    files = (each for folder in _codex_folders(path) for each in _files_in(folder))
    candidates = [child for child in _children(files, "codex") if child.path != str(path)]
    found: list[ChildFile] = []
    parents = set(ids)
    while next_level := [child for child in candidates if child.head.parent_id in parents]:
        found += next_level
        candidates = [child for child in candidates if child.head.parent_id not in parents]
        parents = {child.head.id for child in next_level}
    return found


def _codex_folders(path: Path) -> Iterator[Path]:
    """A rollout lies in the folder of the day that it began, until it is archived."""
    yield path.parent
    if path.parent.name == "archived_sessions":
        sessions, day = path.parents[1] / "sessions", _day(path.name.split("-")[1:4])
    elif len(path.parents) > 4:
        sessions, day = path.parents[3], _day(path.parent.parts[-3:])
    else:
        return
    if day is None or (signature := signature_of(path, follow_symlinks=True)) is None:
        return
    last = date.fromtimestamp(signature.modified_ns / 1e9) + timedelta(days=1)
    days = (day + timedelta(days=n) for n in range(max(1, min((last - day).days, 366)) + 1))
    others = [
        *(sessions / f"{each:%Y/%m/%d}" for each in days),
        sessions.parent / "archived_sessions",
    ]
    yield from (folder for folder in others if folder != path.parent and not os.path.islink(folder))


def _day(parts: Iterable[str]) -> date | None:
    try:
        return date.fromisoformat("-".join(parts)[:10])
    except ValueError:
        return None


def _files_in(folder: Path) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return plain_first([entry.path for entry in entries if entry.name.endswith(SUFFIXES)])
    except OSError:
        return []


def plain_first(paths: list[str]) -> list[str]:
    """Leave out a compressed file whose plain original is still there."""
    present = set(paths)
    return sorted(p for p in paths if p.endswith(".jsonl") or p.rpartition(".")[0] not in present)


def _children(
    paths: Iterable[str], format_name: str, *, known: bool = False
) -> Iterator[ChildFile]:
    """With `known`, the place of the files is proof enough that they are subagents'."""
    for path in paths:
        signature = signature_of(path, follow_symlinks=False)
        identity = signature and identity_of(path, signature)
        if not (signature and identity and identity.format == format_name):
            continue
        head = identity.head
        if known and head.parent_id is None:
            name = Path(path).name.partition(".jsonl")[0]
            head = head._replace(id=name.removeprefix("agent-"), parent_id=head.id)
        if head.parent_id is not None:
            yield ChildFile(path, signature, head)
