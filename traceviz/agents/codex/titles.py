"""The names of threads, which Codex appends to `session_index.jsonl` in its home folder."""

import os
import re
import stat
from contextlib import suppress
from functools import lru_cache

from traceviz.agents.json_lines import BadLine, load_object

_HOME = re.compile(r"(.*[/\\])(?:archived_)?sessions[/\\]", re.DOTALL)


def thread_name(rollout: str, thread_id: str) -> str | None:
    """Return the thread's latest name, from the index of the home that the rollout lies in."""
    if not (home := _HOME.match(rollout)):
        return None
    index = f"{home[1]}session_index.jsonl"
    with suppress(OSError):
        if stat.S_ISREG((status := os.stat(index)).st_mode):
            return _names(index, (status.st_ino, status.st_size, status.st_mtime_ns)).get(thread_id)
    return None


@lru_cache(maxsize=4)
def _names(index: str, version: tuple[int, int, int]) -> dict[str, str | None]:
    """Read an index. `version` only keys the cache, so that a changed file is read again."""
    names = {}
    with open(index, "rb") as file:
        for line in file:
            with suppress(BadLine):
                entry = load_object(line)
                if isinstance(name := entry.get("thread_name"), str):
                    names[str(entry.get("id"))] = name.strip() or None
    return names
