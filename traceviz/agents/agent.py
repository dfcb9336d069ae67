"""What traceviz needs to know about an agent. No module outside `agents/` names one."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from traceviz.model.updates import Info, Update


class Decoder(Protocol):
    """Turns one file's lines into updates, from its start. It does no I/O and has no clock.

    One that is `rereading` gets only the lines of some events, to give their content again.
    """

    def __init__(self, *, rereading: bool = False) -> None: ...

    def decode(self, lines: list[bytes], position: int) -> list[Update]:
        """Decode consecutive lines, the first of which is at that byte position."""


class Head(NamedTuple):
    """What a file's first lines say of it."""

    id: str
    # For a subagent's file: the session that it belongs to, and what it was asked.
    parent_id: str | None = None
    task: str | None = None
    label: str | None = None
    time: datetime | None = None
    project: str | None = None


# Gives the head of the file at a path, or None unless it is one of this agent's.
HeadOf = Callable[[str], Head | None]


class Agent(ABC):
    """An agent: where it keeps its runs, how to recognise one, and how to decode it."""

    # The `format` in its runs' stats.
    name: ClassVar[str]
    # Begins the id of an imported run, and names the agent's check in `doctor`.
    short_name: ClassVar[str]
    # False only for our own trace format.
    writes_transcripts: ClassVar[bool] = True

    # The variable that moves its home folder, the homes without that, and its runs' place in one.
    home_variable: ClassVar[str | None] = None
    default_homes: ClassVar[tuple[str, ...]] = ()
    run_folders: ClassVar[tuple[str, ...]] = ()
    # Folders among its runs that never hold one.
    skipped_folders: ClassVar[tuple[str, ...]] = ()
    # Whether a subagent's file is listed as a run when its parent's is gone.
    lists_orphans: ClassVar[bool] = False
    # A subagent's line with these bytes in it also holds messages that have no line of their own.
    aside_mark: ClassVar[bytes | None] = None
    # An output that begins so is only a preview. Its line, or `saved_output`, has more.
    preview_mark: ClassVar[str | None] = None

    @property
    @abstractmethod
    def decoder(self) -> type[Decoder]:
        """Its decoder's class. Import it here: a command that the index answers needs none."""

    @abstractmethod
    def recognise(self, record: dict[str, Any]) -> Info | None:
        """Return what the record says of its file, if one of this agent's can begin with it."""

    @abstractmethod
    def head(self, records: Iterator[dict[str, Any]], file_name: str) -> Head | None:
        """Describe a file from as few of its records as that takes. None if they do not say yet."""

    def folders(self) -> list[Path]:
        """Return the folders in which it keeps this user's runs. They need not exist."""
        moved = os.environ.get(self.home_variable or "")
        homes = [Path(home).expanduser() for home in ([moved] if moved else self.default_homes)]
        return [home / name for home in homes for name in self.run_folders]

    def subagent_files(self, path: Path, ids: set[str], head_of: HeadOf) -> dict[str, Head]:
        """Find the subagents' files, at any depth, of the session at `path` that goes by `ids`."""
        return {}

    def files_under(self, path: str) -> list[str]:
        """List the files that belong to the session at `path` by their place alone."""
        return []

    def call_of_subagent(self, path: str) -> str | None:
        """Return the id of the call that started a subagent, if that is kept beside its file."""
        return None

    def outside_title(self, path: str, session_id: str) -> str | None:
        """Return the session's title, if that is kept outside its file. Every scan asks for it."""
        return None

    def saved_output(self, path: Path, preview: str) -> Path | None:
        """Return the file with the whole of an output that the session at `path` only previews."""
        return None

    def resume_command(self, session_id: str) -> list[str] | None:
        """Return the words of the command that takes the session up again in the agent."""
        return None
