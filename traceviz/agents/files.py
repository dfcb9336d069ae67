"""Listing the files of JSON lines in a folder."""

import os
from pathlib import Path

SUFFIXES = (".jsonl", ".jsonl.zst", ".jsonl.gz")
DOCUMENT_SUFFIX = ".json"


def files_in(folder: Path) -> list[str]:
    """List them in order. A folder that cannot be read has none."""
    try:
        with os.scandir(folder) as entries:
            return plain_first([entry.path for entry in entries if entry.name.endswith(SUFFIXES)])
    except OSError:
        return []


def plain_first(paths: list[str]) -> list[str]:
    """Sort the paths, leaving out a compressed file whose plain original is still there."""
    present = set(paths)
    return sorted(p for p in paths if p.endswith(".jsonl") or p.rpartition(".")[0] not in present)


def is_compressed(path: str) -> bool:
    return path.endswith((".zst", ".gz"))


def stem_of(path: str | Path) -> str:
    """Return the file's name up to `.jsonl`."""
    return os.path.basename(path).partition(".jsonl")[0]
