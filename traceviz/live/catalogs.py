"""Which traces there are: those of some folders, or the one that the user named."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from traceviz.sources.discovery import RunFile, runs_in
from traceviz.sources.signature import signature_of
from traceviz.sources.source import Source
from traceviz.sources.tail import PathTail, SourceTail, Tail, tail_of


class Catalog(Protocol):
    # The folders to get notifications from, and whether from those below them too.
    watched_folders: list[Path]
    recursive: bool

    def scan(self) -> dict[str, RunFile]:
        """The traces by id. It blocks on the disk, and may raise `OSError`."""

    def tail(self, path: str) -> Tail: ...


class FolderCatalog:
    recursive = True

    def __init__(self, *roots: Path, wanted: Callable[[RunFile], bool] | None = None) -> None:
        self._wanted = wanted
        self.watched_folders = [Path(os.path.realpath(root)) for root in roots]

    def scan(self) -> dict[str, RunFile]:
        found = runs_in(self.watched_folders)
        return (
            {run.id: run for run in filter(self._wanted, found.values())} if self._wanted else found
        )

    def tail(self, path: str) -> Tail:
        return tail_of(path)


class FileCatalog:
    recursive = False

    def __init__(self, source: Source, issue_id: str) -> None:
        self._source = source
        self._issue_id = issue_id
        self._path = source.path and source.path.absolute()
        self.watched_folders = [self._path.parent] if self._path else []

    def scan(self) -> dict[str, RunFile]:
        if self._path is None:
            return {self._issue_id: RunFile(self._issue_id, self._source.name, None)}
        signature = signature_of(self._path, follow_symlinks=True)
        found = RunFile(self._issue_id, str(self._path), signature)
        return {found.id: found} if signature else {}

    def tail(self, path: str) -> Tail:
        if self._path is None:
            return SourceTail(self._source)
        return PathTail(str(self._path), follow_symlinks=True)
