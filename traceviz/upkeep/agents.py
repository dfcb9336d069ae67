"""Agents' own folders: what is found in them, and keeping out of them."""

import os
from contextlib import suppress
from pathlib import Path

from traceviz.agents.agent import Agent
from traceviz.agents.registry import transcript_agents
from traceviz.sources.discovery import runs_in
from traceviz.text import plural
from traceviz.upkeep.checks import Result, absent


def transcripts(agent: Agent, *, required: bool) -> Result:
    folders = agent.folders()
    try:
        for folder in folders:
            with suppress(FileNotFoundError):
                os.scandir(folder).close()  # One that cannot be listed must not pass for empty.
        runs = runs_in(folders).values()
    except OSError as error:
        return Result("warn", f"cannot read {error.filename}: {error.strerror}")
    if count := sum(run.detected is not None and run.detected.is_transcript for run in runs):
        places = " and ".join(str(folder) for folder in folders if os.path.isdir(folder))
        return Result("ok", f"{plural(count, 'transcript')} in {places}", value=count)
    advice = f"If the agent's folder is elsewhere, set {agent.home_variable}."
    return absent(f"none in {folders[0]}", advice, required=required)


class AgentFolders:
    """Known by inode, so that no link, second mount or letter case disguises one."""

    def __init__(self) -> None:
        # The defaults count even when a variable is set: another shell may not set it.
        places = []
        for agent in transcript_agents():
            for home in (os.environ.get(agent.home_variable or ""), *agent.default_homes):
                # A transcripts' folder can be a link to another disk.
                below = ("", *agent.run_folders) if home else ()
                places += [Path(os.path.expanduser(home or ""), name) for name in below]
        self._inodes = set(filter(None, map(_inode, places)))

    def hold(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return any(_inode(place) in self._inodes for place in (real, *real.parents))


def _inode(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None
