"""Keeping what files' first lines say, so that finding the runs opens no unchanged file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec

from traceviz.agents.agent import Head
from traceviz.agents.registry import all_agents
from traceviz.index.store import Store
from traceviz.sources.detect_format import Detected, remembered
from traceviz.sources.signature import Signature

# The fields of `Detected`, with the agent by its name.
_Saved = tuple[Signature, tuple[str, Head, str | None, str | None] | None]
_decode = msgspec.msgpack.Decoder(_Saved).decode


@contextmanager
def stored_heads(store: Store) -> Iterator[None]:
    """Tell `detect` what the index knows, and afterwards store what it has learned."""
    agents, stored, known = {it.name: it for it in all_agents()}, store.heads(), {}
    for path, data in stored.items():
        if data is not None:
            signature, it = _decode(data)
            known[path] = signature, it and Detected(agents[it[0]], *it[1:])
            remembered.setdefault(path, known[path])
    yield
    learned = {}
    for path, (signature, detected) in remembered.copy().items():
        # A file that could not be opened is not known to be no run.
        if known.get(path) != (signature, detected) and os.access(path, os.R_OK):
            with suppress(UnicodeEncodeError):
                fields = detected and (detected.agent.name, *detected[1:])
                learned[path] = msgspec.msgpack.encode((signature, fields))
    store.save_heads(learned)
    store.forget(path for path in stored if not os.path.lexists(path))
