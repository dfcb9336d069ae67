"""What traceviz needs to know about an agent. No module outside `agents/` names one."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from traceviz.model.updates import Info, Update

if TYPE_CHECKING:
    from traceviz.agents.store import Store
    from traceviz.agents.transcript import SharedState


class Decoder(Protocol):
    """Turns one file's lines into updates, from its start. It does no I/O and has no clock.

    One that is `rereading` gets only the lines of some events, to give their content again.
    """

    # Its reader may replace this, before the first line.
    shared: "SharedState"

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


class Document(NamedTuple):
    """A file that is one JSON object, not lines."""

    content: dict[str, Any]
    # None if it was piped or zipped.
    path: Path | None
    # Loads a document that this one names, by a path from its folder. The path is untrusted: one
    # that leads out of the folder, or to no readable document, gives None.
    load_linked: Callable[[str], dict[str, Any] | None]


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
    # Folders among its runs that never hold one. They are skipped wherever they are, so write a
    # common name as `parent/name`.
    skipped_folders: ClassVar[tuple[str, ...]] = ()
    # Whether a change to a run can happen deep in its folders, so that all of them are watched.
    changes_in_subfolders: ClassVar[bool] = True
    # Whether a subagent's file is listed as a run when its parent's is gone.
    lists_orphans: ClassVar[bool] = False
    # A subagent's line with these bytes in it also holds messages that have no line of their own.
    aside_mark: ClassVar[bytes | None] = None
    # Matches the labels of bookkeeping that holds its system prompt, which a search leaves out.
    boilerplate_label: ClassVar[re.Pattern[str] | None] = None
    # An output that begins so is only a preview. Its line, or `saved_output`, has more.
    preview_mark: ClassVar[str | None] = None
    # In a folder, a `.json` file is opened only if its first 4 KiB match some agent's mark.
    document_mark: ClassVar[re.Pattern[bytes] | None] = None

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

    def records_of(self, document: Document) -> Iterable[dict[str, Any]] | None:
        """Return a document as the lines that the decoder reads, or None if it is another's.

        `recognise` and `head` get these too. While the run only goes on, earlier records should
        stay as they were: a follower then reads just the new ones, and otherwise starts over.
        """
        return None

    def may_be_store(self, name: str) -> bool:
        """Return whether an entry of a folder is worth a call of `store_at`, by its name alone."""
        return False

    def store_at(self, path: str) -> "Store | None":
        """Return the store that this file or folder is, if it is one of this agent's."""
        return None

    def subagent_files(self, path: Path, ids: set[str], head_of: HeadOf) -> dict[str, Head]:
        """Find the subagents' files, at any depth, of the session at `path` that goes by `ids`."""
        return {}

    def files_under(self, path: str, session_id: str) -> list[str]:
        """List the files that belong to the session at `path` by their place alone."""
        return []

    def stands_for_folder(self, path: str) -> bool:
        """Return whether other agents' files in this run's folder, or below it, only repeat it."""
        return False

    def call_of_subagent(self, path: str) -> str | None:
        """Return the id of the call that started a subagent, if that is kept beside its file."""
        return None

    def outside_title(self, path: str, session_id: str) -> str | None:
        """Return the session's title, if that is kept outside its file. Every scan asks for it."""
        return None

    def outside_project(self, path: str) -> str | None:
        """Return the session's working folder, if that is kept outside its file."""
        return None

    def saved_output(self, path: Path, preview: str) -> Path | None:
        """Return the file with the whole of an output that the session at `path` only previews."""
        return None

    def resume_command(self, session_id: str) -> list[str] | None:
        """Return the words of the command that takes the session up again in the agent."""
        return None
