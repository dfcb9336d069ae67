"""A store's sessions, grouped so that each top-level one has its subagents."""

from collections import defaultdict
from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

from traceviz.agents.opencode.objects import Session
from traceviz.agents.store import StoredSession


class Listed(NamedTuple):
    """A session or a subagent, with what its store can tell cheaply."""

    session: Session
    # Plain values, of which one changes when the session does.
    stamp: object
    size: int
    modified_ms: int


def top_level(listed: Iterable[Listed]) -> list[StoredSession]:
    """Return the top-level sessions, oldest first. A subagent whose parent is gone is one."""
    by_id = {it.session.id: it for it in listed}
    families: dict[str, list[Listed]] = defaultdict(list)
    for session_id in sorted(by_id):
        families[_root(session_id, by_id)].append(by_id[session_id])
    roots = sorted((by_id[it].session for it in families), key=lambda it: (it.created or 0, it.id))
    return [_stored(root, families[root.id]) for root in roots]


def _root(session_id: str, by_id: dict[str, Listed]) -> str:
    chain = [session_id]
    while (parent := by_id[chain[-1]].session.parent_id) in by_id:
        if parent in chain:
            return min(chain[chain.index(parent) :])
        chain.append(parent)
    return chain[-1]


def _stored(root: Session, family: list[Listed]) -> StoredSession:
    # Unlike `hash`, this is the same in every process.
    revision = int.from_bytes(blake2b(ascii(family).encode(), digest_size=6).digest())
    size, modified = sum(it.size for it in family), max(it.modified_ms for it in family)
    return StoredSession(root.head, revision, size, modified, root.own_title)
