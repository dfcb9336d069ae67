"""Agents' stores of many sessions. A session in one has the path `STORE#SESSION_ID`."""

import os
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import quote

from traceviz.agents.agent import Agent
from traceviz.agents.files import SUFFIXES
from traceviz.agents.registry import all_agents
from traceviz.agents.store import Store, StoredSession
from traceviz.errors import SourceError, StoreError
from traceviz.sources.signature import SESSION_MARK, Signature

_NS_PER_MS = 1_000_000


class Listing(NamedTuple):
    """A store's sessions. After an `error`, they are those that it had when it last answered."""

    agent: Agent
    store: Store
    # By their paths.
    sessions: dict[str, StoredSession]
    state: object = None
    error: str | None = None

    def records(self, path: str | None = None) -> Iterator[dict[str, Any]]:
        """Yield the records of the session at that path, or of all. Raises `SourceError`."""
        if self.error:
            raise StoreError(self.error)
        if not self.sessions:
            raise SourceError(f"{self.store.path}: it holds no session")
        if path is not None and path not in self.sessions:
            raise SourceError(f"{path}: there is no such session in the store")
        try:
            for session in [self.sessions[path]] if path else self.sessions.values():
                yield from self.store.records(session.head.id)
        except SourceError as error:
            raise StoreError(error) from None


_listings: dict[str, Listing] = {}


@lru_cache(maxsize=1 << 16)
def may_be_store(name: str) -> bool:
    return any(agent.may_be_store(name) for agent in all_agents())


def listing_of(path: str) -> Listing | None:
    """Return the sessions of the store at this path, if it is one. Asks it only after a change."""
    known = _listings.get(path) if os.path.exists(path) else None
    if (known := known or _find(path)) is None:
        _listings.pop(path, None)
        return None
    try:
        if (state := known.store.state()) != known.state or known.error or not known.sessions:
            sessions = {_path_in(path, it): it for it in known.store.sessions()}
            known = Listing(known.agent, known.store, sessions, state)
    except SourceError as error:
        known = known._replace(error=str(error))
    except OSError as error:
        known = known._replace(error=f"{path}: {(error.strerror or str(error)).lower()}")
    _listings[path] = known
    return known


def _find(path: str) -> Listing | None:
    if path.endswith(SUFFIXES):  # Asking would load every agent.
        return None
    stores = ((agent, agent.store_at(path)) for agent in all_agents())
    return next((Listing(agent, store, {}) for agent, store in stores if store), None)


def _path_in(store: str, session: StoredSession) -> str:
    return f"{store}{SESSION_MARK}{quote(session.head.id, safe='', errors='replace')}"


def listing_around(path: str) -> Listing | None:
    """Return the listing of the store, if this is the path of a session in one."""
    store, mark, name = path.rpartition(SESSION_MARK)
    is_session = mark and os.sep not in name and not os.path.lexists(path)
    return listing_of(store) if is_session and os.path.exists(store) else None


def signature_in_store(path: str) -> Signature | None:
    listing = listing_around(path)
    session = listing and listing.sessions.get(path)
    return signature_of_session(session) if session else None


def signature_of_session(session: StoredSession) -> Signature:
    """Return what stands for a file's signature. The revision is in the time's last digits."""
    return Signature(0, session.size, session.modified_ms * _NS_PER_MS + session.revision % 999_983)
