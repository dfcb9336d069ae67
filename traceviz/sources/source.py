"""Opening what the user named: a file, an issue's folder, a store or standard input.

Bodies are read again by position, so whatever is not a plain file of lines is first copied, as
lines, to a private, unnamed temporary file.
"""

import json
import os
import stat
import sys
import threading
from collections.abc import Iterable
from io import BufferedReader
from pathlib import Path
from typing import IO, Any

from traceviz.capture.paths import TRACE_FILE, resolve_trace_dir
from traceviz.errors import SourceError
from traceviz.limits import MIB, TOO_DEEP
from traceviz.sources import documents
from traceviz.sources.compression import GZIP, ZSTD, decompressed
from traceviz.sources.detect_format import remember_document
from traceviz.sources.signature import Signature, signature_of
from traceviz.sources.stores import listing_around, listing_of

MAX_SPOOL_BYTES = 2048 * MIB

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")


class ByteStore:
    """An open file that any thread may read by position. It outlives a rename or deletion."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._lock = threading.Lock()

    def read(self, start: int, stop: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(stop - start)

    def fileno(self) -> int:
        return self._file.fileno()

    def close(self) -> None:
        with self._lock:
            self._file.close()

    def __del__(self) -> None:
        self._file.close()


class Source:
    """An open input. One that cannot be followed has no `path`; `damage` says what a copy lacks."""

    def __init__(self, name: str, store: ByteStore, path: Path | None, damage: str | None) -> None:
        self.name = name
        self.store = store
        self.path = path
        self.damage = damage
        # Where its lines were made from a document or a store: what was read, as it was then.
        self.made_from: dict[str, Signature | None] = {}
        # Where it is a whole store: how many sessions that holds.
        self.stored_sessions = 0


def fallback_id(name: str) -> str:
    """Return an id for a run whose lines give none, from the name of its file."""
    if name == "-":
        return "stdin"
    path = Path(name).absolute()
    return path.parent.name if path.name.startswith(TRACE_FILE) else path.name.split(".")[0]


def open_source(name: str | os.PathLike[str]) -> Source:
    if name == "-":
        return _as_lines(_piped("-", open(sys.stdin.fileno(), "rb", closefd=False)))
    path = Path(name)
    if listing := listing_around(str(path)):
        made_from = {str(path): signature_of(path, follow_symlinks=True)}
        return _of_records(str(path), listing.records(str(path)), made_from)
    if listing := listing_of(str(path)):
        source = _of_records(str(path), listing.records(), {})
        source.stored_sessions = len(listing.sessions)
        return source
    return _as_lines(_open_file(_file_at(path)))


def _as_lines(source: Source) -> Source:
    """Return the source itself, unless it is an agent's document."""
    signature = Signature.of(os.fstat(source.store.fileno()))
    converted = documents.convert(source.name, source.store.read, signature.size, source.path)
    if converted is None:
        return source
    source.store.close()
    if source.path is None:
        return _of_records(source.name, converted.records, {})
    remember_document(str(source.path.absolute()), signature, converted)
    return _of_records(source.name, converted.records, {source.name: signature} | converted.linked)


def _of_records(
    name: str, records: Iterable[dict[str, Any]], made_from: dict[str, Signature | None]
) -> Source:
    from traceviz.sources.scratch import Scratch

    copy = Scratch()
    store = ByteStore(copy.file)
    try:
        for record in records:
            copy.write(_line_of(record))
    except RecursionError:
        raise SourceError(f"{name}: {TOO_DEEP}") from None
    copy.flush()
    source = Source(name, store, Path(name) if made_from else None, None)
    source.made_from = made_from
    return source


def _line_of(record: dict[str, Any]) -> bytes:
    """Encode a record. A lone surrogate, which Node agents write, stays an escape."""
    text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    return f"{text}\n".encode(errors="backslashreplace")


def _open_file(path: Path) -> Source:
    try:
        file = open(path, "rb", buffering=0)  # noqa: SIM115  # The store closes it.
    except OSError as error:
        hint = _hint_for(str(path)) if isinstance(error, FileNotFoundError) else ""
        raise SourceError(f"{path}: {(error.strerror or str(error)).lower()}{hint}") from None
    if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        magic = file.read(len(ZSTD))
        file.seek(0)
        if magic.startswith(_ZIP):
            return _unzip(str(path), file)
        if not magic.startswith((GZIP, ZSTD)):
            return Source(str(path), ByteStore(file), path, None)
    return _piped(str(path), BufferedReader(file))


def _hint_for(name: str) -> str:
    """Suggest the folder of a run whose id was given in place of a file."""
    try:
        folders = [it for it in resolve_trace_dir().iterdir() if name in it.name]
    except OSError:
        return ""
    folders = [it for it in folders if it.name == name] or folders
    return f"; did you mean {folders[0]}?" if len(folders) == 1 else ""


def _file_at(path: Path) -> Path:
    if not os.path.isdir(path):
        return path
    for name in (TRACE_FILE, f"{TRACE_FILE}.gz", f"{TRACE_FILE}.zst"):
        if os.path.exists(path / name):
            return path / name
    raise SourceError(f"{path}: a folder with no {TRACE_FILE}; for many, use `traceviz serve`")


def _piped(name: str, stream: BufferedReader) -> Source:
    """Open a stream through a copy. A zip is read from its end, so it is copied twice."""
    source = _spool(name, stream)
    if not source.store.read(0, len(ZSTD)).startswith(_ZIP):
        return source
    return _unzip(name, open(source.store.fileno(), "rb", buffering=0, closefd=False))


def _unzip(name: str, file: IO[bytes]) -> Source:
    from traceviz.sources import archives

    with file:
        try:
            member, size, unread = archives.open_trace_in(file)
            _check_size(name, size)
            source = _spool(name, BufferedReader(member), archives.DAMAGE)  # type: ignore[arg-type]
        except archives.BadArchive as error:
            raise SourceError(f"{name}: {error}") from None
        except archives.DAMAGE as error:
            raise SourceError(f"{name}: the zip is damaged or cut off ({error})") from None
    source.damage = source.damage or unread
    return source


def _spool(name: str, stream: BufferedReader, errors: tuple[type[Exception], ...] = ()) -> Source:
    from traceviz.sources.scratch import Scratch

    copy = Scratch()
    store = ByteStore(copy.file)
    damage = None
    with stream:
        plain, own_errors = decompressed(stream)
        errors += own_errors
        while True:
            try:
                if not (data := plain.read1(MIB)):  # type: ignore[attr-defined]
                    break
            except errors as error:
                damage = f"the compressed data is damaged or cut off ({error})"
                break
            _check_size(name, copy.file.tell() + len(data))
            copy.write(data)
    if damage and not copy.file.tell():
        raise SourceError(f"{name}: {damage}")
    copy.flush()
    return Source(name, store, None, damage)


def _check_size(name: str, size: int) -> None:
    if size > MAX_SPOOL_BYTES:
        raise SourceError(
            f"{name}: compressed or piped input is limited to "
            f"{MAX_SPOOL_BYTES // MIB:,} MiB; save it as a plain file and name that"
        )
