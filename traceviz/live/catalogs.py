"""Which traces there are: those of some folders, or the one that the user named."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from traceviz.transcripts.folders import Found, runs_in
from traceviz.watch.signature import signature_of
from traceviz.watch.source import Source
from traceviz.watch.tail import CopyTail, Tail


class Catalog(Protocol):
    # The folders to get notifications from, and whether from those below them too.
    watched: list[Path]
    recursive: bool

    def scan(self) -> dict[str, Found]:
        """The traces by id. It blocks on the disk, and may raise `OSError`."""

    def tail(self, path: str) -> Tail | CopyTail: ...


class FolderCatalog:
    recursive = True

    def __init__(self, *roots: Path, wanted: Callable[[Found], bool] | None = None) -> None:
        self._wanted = wanted
        self.watched = [Path(os.path.realpath(root)) for root in roots]

    def scan(self) -> dict[str, Found]:
        found = runs_in(self.watched)
        return (
            {run.id: run for run in filter(self._wanted, found.values())} if self._wanted else found
        )

    def tail(self, path: str) -> Tail | CopyTail:
        return (
            Tail(Path(path), follow_symlinks=False) if path.endswith(".jsonl") else CopyTail(path)
        )


class FileCatalog:
    recursive = False

    def __init__(self, source: Source, issue_id: str) -> None:
        self._source = source
        self._issue_id = issue_id
        self._path = source.path and source.path.absolute()
        self.watched = [self._path.parent] if self._path else []

    def scan(self) -> dict[str, Found]:
        if self._path is None:
            return {self._issue_id: Found(self._issue_id, self._source.name, None)}
        signature = signature_of(self._path, follow_symlinks=True)
        found = Found(self._issue_id, str(self._path), signature)
        return {found.id: found} if signature else {}

    def tail(self, path: str) -> Tail | CopyTail:
        if self._path is None:
            return CopyTail(path, self._source)
        return Tail(self._path, follow_symlinks=True)
