"""Digests saved on disk, so that a restart reads no unchanged run again.

It is private, and disposable: a missing, damaged or outdated entry only means that the run is read.
So no failure here is an error.
"""

import hashlib
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from traceviz.atomic import atomic_write
from traceviz.capture.files import make_private_folder
from traceviz.live.digest import Digest, PackedHistory
from traceviz.sources.discovery import RunFile
from traceviz.sources.signature import Signature

# An entry for a run that is not being watched goes once it is this old.
_KEPT_S = 30 * 24 * 3600
_CHECK_BYTES = 16


class CacheEntry(msgspec.Struct):
    """A run's digest and history, with the state of the files that they were made from."""

    issue_id: str
    signature: Signature
    subagents_checksum: int
    digest: Digest
    history: PackedHistory


def cache_folder() -> str:
    """Return the cache's folder as text, since making a `Path` is as slow as reading an entry."""
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(caches, "traceviz")


def load(run: RunFile) -> CacheEntry | None:
    try:
        with open(_entry(run.path), "rb", buffering=0) as file:
            data = file.read()
        if data[:_CHECK_BYTES] != _check(data[_CHECK_BYTES:]):
            return None
        saved = _decode(data[_CHECK_BYTES:])
    except (OSError, msgspec.DecodeError):
        return None
    made_from = saved.issue_id, saved.signature, saved.subagents_checksum
    is_current = made_from == (run.id, run.signature, run.subagents_checksum)
    return saved if is_current and os.access(run.path, os.R_OK) else None


def save(path: str, saved: CacheEntry) -> None:
    with suppress(OSError, UnicodeEncodeError, OverflowError):
        data, entry = msgspec.msgpack.encode(saved), Path(_entry(path))
        if not os.path.isdir(entry.parent):
            make_private_folder(entry.parent)
        with atomic_write(entry, durable=False) as file:
            file.write(_check(data) + data)


def forget(path: str) -> None:
    """Delete a run's entry. It quotes the run, so it should not outlive it."""
    with suppress(OSError):
        os.unlink(_entry(path))


def tidy(paths: Iterable[str]) -> None:
    """Remove the old entries, except those of these runs."""
    kept, oldest = set(map(_name, paths)), time.time() - _KEPT_S
    with suppress(OSError), os.scandir(cache_folder()) as entries:
        for entry in entries:
            if entry.name not in kept and entry.stat().st_mtime < oldest:
                os.unlink(entry.path)


def _name(path: str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:32]


def _entry(path: str) -> str:
    return os.path.join(cache_folder(), _name(path))


def _check(data: bytes) -> bytes:
    """Return a checksum that fails for a damaged entry, and for one that other code made."""
    return hashlib.blake2b(data, digest_size=_CHECK_BYTES, key=_code_version()).digest()


@cache
def _code_version() -> bytes:
    """Return a hash of our source files' sizes and times: a change to any can change a digest."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    sizes_and_times = [(it.st_size, it.st_mtime_ns) for it in map(os.stat, files)]
    return hashlib.sha256(repr(sizes_and_times).encode()).digest()


_decode = msgspec.msgpack.Decoder(CacheEntry).decode
