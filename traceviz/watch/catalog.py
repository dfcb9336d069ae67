"""Which traces there are: those of a folder, or the one that the user named."""

import os
from pathlib import Path
from typing import NamedTuple, Protocol
from urllib.parse import unquote

from traceviz.capture.paths import TRACE_FILE
from traceviz.text import mend
from traceviz.watch.source import Source
from traceviz.watch.tail import FixedTail, Signature, Tail, signature_of


class Found(NamedTuple):
    path: str
    # None for a file that cannot change, or cannot be examined.
    signature: Signature | None


class Catalog(Protocol):
    # The folder to get notifications from, and whether from those below it too.
    watched: Path | None
    recursive: bool

    def scan(self) -> dict[str, Found]:
        """The traces by issue id. It blocks on the disk, and may raise `OSError`."""

    def tail(self, path: str) -> Tail | FixedTail: ...


class FolderCatalog:
    """`<root>/<encoded issue id>/trace.jsonl`. No symlink inside the root is followed."""

    recursive = True

    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self.watched: Path | None = self.root

    def scan(self) -> dict[str, Found]:
        try:
            with os.scandir(self.root) as entries:
                folders = [e.name for e in entries if e.is_dir(follow_symlinks=False)]
        except FileNotFoundError:
            return {}
        traces: dict[str, Found] = {}
        if found := _trace_in(str(self.root)):
            traces[mend(self.root.name)] = found
        for name in sorted(folders):
            if found := _trace_in(f"{self.root}{os.sep}{name}"):
                issue_id = mend(unquote(name))
                while issue_id in traces:  # Such as `a b` beside `a%20b`.
                    issue_id += "+"
                traces[issue_id] = found
        return traces

    def tail(self, path: str) -> Tail:
        return Tail(Path(path), follow_symlinks=False)


def _trace_in(folder: str) -> Found | None:
    path = f"{folder}{os.sep}{TRACE_FILE}"
    try:
        signature = signature_of(path, follow_symlinks=False)
    except OSError:
        return Found(path, None)  # Listed, so that reading it reports the cause.
    return Found(path, signature) if signature else None


class FileCatalog:
    recursive = False

    def __init__(self, source: Source, issue_id: str) -> None:
        self._source = source
        self._issue_id = issue_id
        self._path = source.path and source.path.absolute()
        self.watched = self._path and self._path.parent

    def scan(self) -> dict[str, Found]:
        if self._path is None:
            return {self._issue_id: Found(self._source.name, None)}
        signature = signature_of(self._path, follow_symlinks=True)
        return {self._issue_id: Found(str(self._path), signature)} if signature else {}

    def tail(self, path: str) -> Tail | FixedTail:
        if self._path is None:
            return FixedTail(self._source.store)
        return Tail(self._path, follow_symlinks=True)
