"""The `workspace.yaml` beside a session's log, which is the only place that has its title."""

import os
import stat
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

# The file has a dozen short lines. The limit also bounds how deeply the YAML parser can recurse.
_MAX_BYTES = 8192


class Workspace(NamedTuple):
    title: str | None = None
    project: str | None = None


def workspace_beside(log: str) -> Workspace:
    """Return what the workspace file says. One that is missing or damaged says nothing."""
    folder, name = os.path.split(log)
    if name.startswith("events.jsonl"):
        path = os.path.join(folder, "workspace.yaml")
        with suppress(OSError):
            status = os.lstat(path)
            if stat.S_ISREG(status.st_mode) and status.st_size <= _MAX_BYTES:
                return _read(path, (status.st_ino, status.st_size, status.st_mtime_ns))
    return Workspace()


@lru_cache(maxsize=100_000)
def _read(path: str, version: tuple[int, int, int]) -> Workspace:
    """Parse the file. `version` only keys the cache, so that a changed file is read again."""
    from msgspec import yaml

    with open(path, "rb") as file:
        content = file.read(_MAX_BYTES)
    try:
        fields = yaml.decode(content, type=dict[str, object])
    # PyYAML lets these out of a value that does not suit its tag.
    except (ValueError, LookupError, AttributeError, RecursionError):
        return Workspace()
    # Older versions call the title `summary`. It can be the whole of the first prompt.
    title, project = fields.get("name") or fields.get("summary"), fields.get("cwd")
    return Workspace(
        title.strip().partition("\n")[0] or None if isinstance(title, str) else None,
        project if isinstance(project, str) else None,
    )
