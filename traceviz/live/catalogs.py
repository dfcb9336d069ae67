"""Which runs there are. `scan` gives them by id; it blocks on the disk, and may raise `OSError`."""

import os
from collections.abc import Callable
from pathlib import Path

from traceviz.agents.registry import all_agents
from traceviz.sources.discovery import RunFile, runs_in
from traceviz.sources.signature import signature_of
from traceviz.sources.source import Source
from traceviz.sources.tail import ConvertedTail, PathTail, SourceTail, Tail, tail_of


class FolderCatalog:
    """The runs in some folders, or only those that are `wanted`."""

    # Whether runs are looked for below `watched_folders`.
    recursive = True

    def __init__(self, *roots: Path, wanted: Callable[[RunFile], bool] | None = None) -> None:
        self._wanted = wanted
        self.watched_folders = [Path(os.path.realpath(root)) for root in roots]

    def watches_below(self, folder: Path) -> bool:
        flat = (agent.folders() for agent in all_agents() if not agent.changes_in_subfolders)
        return str(folder) not in {os.path.realpath(it) for own in flat for it in own}

    def scan(self) -> dict[str, RunFile]:
        found = runs_in(self.watched_folders).values()
        return {run.id: run for run in filter(self._wanted, found)}

    def tail(self, path: str) -> Tail:
        return tail_of(path)


class FoundCatalog(FolderCatalog):
    """Runs that were found already, for a command that reads them once."""

    def __init__(self, files: list[RunFile]) -> None:
        super().__init__()
        self._files = files

    def scan(self) -> dict[str, RunFile]:
        return {file.id: file._replace(path=os.path.realpath(file.path)) for file in self._files}


class FileCatalog:
    """The files that the user named, each under the id that it is given."""

    recursive = False

    def __init__(self, sources: dict[str, Source]) -> None:
        self.sources = sources
        # Compressed and piped input is read from a copy, which has no path and cannot change.
        self._copies = {it.name: it for it in sources.values() if it.path is None}
        self._converted = {os.path.abspath(it.name) for it in sources.values() if it.made_from}
        folders = {it.path.absolute().parent for it in sources.values() if it.path}
        self.watched_folders = list(folders)

    def watches_below(self, folder: Path) -> bool:
        return False

    def scan(self) -> dict[str, RunFile]:
        found = {}
        for issue_id, source in self.sources.items():
            if source.path is None:
                found[issue_id] = RunFile(issue_id, source.name, None)
            elif signature := signature_of(source.path, follow_symlinks=True):
                found[issue_id] = RunFile(issue_id, str(source.path.absolute()), signature)
        return found

    def tail(self, path: str) -> Tail:
        copy = self._copies.get(path)
        if os.path.abspath(path) in self._converted:
            return ConvertedTail(path)
        return SourceTail(copy) if copy else PathTail(path, follow_symlinks=True)


Catalog = FolderCatalog | FileCatalog
