"""Whether a path that a user typed names a file or folder of a run, on any system or worktree."""

import posixpath
import re
import unicodedata
from functools import lru_cache

from traceviz.timeline.names import repository_of

_ABSOLUTE = re.compile(r"/|[a-z]:/")


@lru_cache(maxsize=4096)
def normal(path: str) -> str:
    """Return the path in one spelling: case-folded, with forward slashes and no `.` or `..`."""
    return posixpath.normpath(unicodedata.normalize("NFC", path).casefold().replace("\\", "/"))


def ends_with(path: str, end: str) -> bool:
    """Return whether a normal path ends with another, by whole components."""
    return path == end or path.endswith(f"/{end}")


def is_same_file(wanted: str, path: str, workspace: str | None) -> bool:
    """Return whether `wanted` names the file at `path`, in a run that worked in `workspace`.

    With a slash at its end, `wanted` is a folder and names every file below it.
    """
    is_folder, wanted, path = wanted.endswith(("/", "\\")), normal(wanted), normal(path)
    if is_folder:
        parts = full_path(path, workspace).split("/")
        folders = ("/".join(parts[:count]) or "/" for count in range(1, len(parts)))
        return any(is_same_file(wanted, folder, None) for folder in folders)
    if posixpath.basename(wanted) != posixpath.basename(path) and "worktree" not in path + wanted:
        return False
    path = full_path(path, workspace)
    if not _ABSOLUTE.match(wanted):
        return ends_with(path, wanted) or ends_with(_in_repository(path), wanted)
    if not _ABSOLUTE.match(path):
        return ends_with(wanted, path)
    ours, theirs = _in_repository(wanted), _in_repository(path)
    return ends_with(ours, theirs) or ends_with(theirs, ours)


def full_path(path: str, workspace: str | None) -> str:
    path = normal(path)
    return path if _ABSOLUTE.match(path) or not workspace else normal(f"{workspace}/{path}")


@lru_cache(maxsize=4096)
def _in_repository(path: str) -> str:
    """Return the path that a file in a worktree has in its repository.

    A tool's own folder of worktrees tells only the repository's name, so the result is relative.
    """
    parts = path.split("/") if "worktree" in path else []
    for count in range(2, len(parts) + 1):
        folder = "/".join(parts[:count])
        # A home is known by its capital letter on macOS and Windows.
        spelt = re.sub(r"^([a-z]:)?/users/", r"\1/Users/", folder)
        if (repository := repository_of(spelt)) != spelt:
            repository = re.sub(r".*/worktrees/", "", normal(repository))
            return "/".join([repository, *parts[count:]])
    return path
