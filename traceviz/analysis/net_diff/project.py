"""Spells the paths of a run's files one way, and from the project's folder."""

import posixpath
import re
from collections.abc import Iterable

from traceviz.model.events import Event

_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_ABSOLUTE = re.compile(r"[/~]|[A-Za-z]:/")
# Git refuses a patch that names any of these.
_REFUSED = re.compile(r"(?:^|/)(?:\.\.?|\.git)(?:/|$)|\0", re.IGNORECASE)


class Project:
    """The folder that the run began in or, if none is recorded, the one that its files share."""

    def __init__(self, folder: str | None, paths: Iterable[str]) -> None:
        self._is_windows = bool(_WINDOWS.match(folder or ""))
        if not folder:
            whole = [path for path in map(self._spelled, paths) if _ABSOLUTE.match(path)]
            folder = posixpath.commonprefix(whole).rpartition("/")[0] if whole else ""
        self.folder = folder and self._spelled(folder)

    def relative(self, path: str, event: Event) -> str:
        """Return a path that an event gave, from the project's folder if it is inside that."""
        path = self._spelled(path)
        if not _ABSOLUTE.match(path):
            base = (event.turn and event.turn.workspace) or self.folder
            path = posixpath.normpath(posixpath.join(base and self._spelled(base), path))
        if path == self.folder:
            return "."
        return path.removeprefix(self.folder.rstrip("/") + "/") if self.folder else path

    def _spelled(self, path: str) -> str:
        if self._is_windows or _WINDOWS.match(path):
            path = path.replace("\\", "/")
            path = path[0].upper() + path[1:] if _WINDOWS.match(path) else path
        return posixpath.normpath(path)


def is_inside(path: str) -> bool:
    return not (_ABSOLUTE.match(path) or _REFUSED.search(path))
