"""The trace in a zip file. Nothing is extracted by name, so no entry can write anywhere."""

import zipfile
import zlib
from pathlib import PurePosixPath
from typing import IO

from traceviz.errors import TracevizError
from traceviz.text import plural

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError)

_TRACES = (".jsonl", ".jsonl.gz", ".jsonl.zst", ".ndjson")
_NAMES_TOLD = 3
# `zipfile` expands the other methods with no bound, so a few bytes could fill the memory.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class BadArchive(TracevizError):
    pass


def open_trace_in(file: IO[bytes]) -> tuple[IO[bytes], int, str | None]:
    """Return the trace's bytes, their size, and what was passed over."""
    try:
        archive = zipfile.ZipFile(file)
        names = [name for name in archive.namelist() if _is_content(name)]
        traces = [name for name in names if name.lower().endswith(_TRACES)]
        # A session lies above its subagents' files.
        top = min((name.count("/") for name in traces), default=0)
        chosen = _only([name for name in traces if name.count("/") == top] or names)
        entry = archive.getinfo(chosen)
        if entry.flag_bits & 1:
            raise BadArchive("the zip needs a password; unzip it first")
        if entry.compress_type not in _METHODS:
            raise BadArchive("the zip is not compressed with Deflate; unzip it first")
        others = len(traces) - 1
        unread = f"{plural(others, 'other file')} in the zip went unread; unzip it for subagents"
        return archive.open(entry), entry.file_size, unread if others > 0 else None
    except (*DAMAGE, ValueError, OSError) as error:
        raise BadArchive(f"the zip is damaged or cut off ({error})") from None
    except NotImplementedError as error:
        raise BadArchive(f"the zip cannot be read here ({error}); unzip it first") from None


def _is_content(name: str) -> bool:
    """Return whether an entry is a file, and not one that macOS adds."""
    is_added = name.startswith("__MACOSX/") or PurePosixPath(name).name.startswith(".")
    return not name.endswith("/") and not is_added


def _only(names: list[str]) -> str:
    if not names:
        raise BadArchive("the zip is empty")
    if len(names) > 1:
        some = ", ".join(name[:80] for name in names[:_NAMES_TOLD])
        raise BadArchive(f"the zip holds {len(names):,} files, not one trace ({some}); unzip it")
    return names[0]
