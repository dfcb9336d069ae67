"""Claude Code's and Codex's own folders: what is found in them, and keeping out of them."""

import os
from contextlib import suppress
from pathlib import Path

from traceviz.text import plural
from traceviz.transcripts.folders import agent_folders, runs_in
from traceviz.upkeep.checks import Result, absent

# For each agent: the variable that moves the agent's home, and its transcripts' folders there.
AGENTS = {
    "claude": ("CLAUDE_CONFIG_DIR", ("projects",)),
    "codex": ("CODEX_HOME", ("sessions", "archived_sessions")),
}
_DEFAULT_HOMES = ("~/.claude", "~/.config/claude", "~/.codex")


def transcripts(agent: str, *, required: bool) -> Result:
    variable, names = AGENTS[agent]
    folders = [folder for folder in agent_folders() if folder.name in names]
    try:
        for folder in folders:
            with suppress(FileNotFoundError):
                os.scandir(folder).close()  # One that cannot be listed must not pass for empty.
        runs = runs_in(folders).values()
    except OSError as error:
        return Result("warn", f"cannot read {error.filename}: {error.strerror}")
    if count := sum(run.identity is not None and run.identity.is_transcript for run in runs):
        places = " and ".join(str(folder) for folder in folders if os.path.isdir(folder))
        return Result("ok", f"{plural(count, 'transcript')} in {places}", value=count)
    advice = f"If the agent's folder is elsewhere, set {variable}."
    return absent(f"none in {folders[0]}", advice, required=required)


class AgentFolders:
    """Known by inode, so that no link, second mount or letter case disguises one."""

    def __init__(self) -> None:
        # The defaults count even when a variable is set: another shell may not set it.
        named = filter(None, (os.environ.get(variable) for variable, _ in AGENTS.values()))
        homes = [Path(os.path.expanduser(home)) for home in (*named, *_DEFAULT_HOMES)]
        # A transcripts' folder can be a link to another disk.
        below = [home / name for home in homes for _, names in AGENTS.values() for name in names]
        self._inodes = set(filter(None, map(_inode, homes + below)))

    def hold(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return any(_inode(place) in self._inodes for place in (real, *real.parents))


def _inode(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None
