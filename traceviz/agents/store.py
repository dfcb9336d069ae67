"""A place where an agent keeps many sessions together, such as a database."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

from traceviz.agents.agent import Head


class StoredSession(NamedTuple):
    """A top-level session, as the store's list shows it. Its subagents are part of it."""

    head: Head
    # Any number that changes whenever the session or one of its subagents does.
    revision: int
    # About how many bytes its records take.
    size: int
    modified_ms: int
    # It can change at any time, so it is kept out of the records, which must not.
    title: str | None = None


class Store(ABC):
    """An agent's store. It is only read, and holds nothing open between calls.

    A store that is damaged or busy raises `SourceError`, with one line that names it and the cause.
    """

    def __init__(self, path: str) -> None:
        self.path = path

    @abstractmethod
    def state(self) -> object:
        """Return a cheap value that differs whenever `sessions` may. Every scan asks for it."""

    @abstractmethod
    def sessions(self) -> list[StoredSession]:
        """List the sessions, oldest first."""

    @abstractmethod
    def records(self, session_id: str) -> Iterator[dict[str, Any]]:
        """Yield a session with its subagents, as the lines that the agent's decoder reads.

        While the session only goes on, earlier records should stay as they were: a follower then
        reads just the new ones, and otherwise starts over. The decoder also gets all of a store's
        sessions, one after another, when the store itself is opened.
        """
