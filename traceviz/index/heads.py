"""Keeping what files' first lines say, so that finding the runs opens no unchanged file."""

import os
from collections.abc import Callable
from contextlib import suppress

import msgspec

from traceviz.agents.agent import Head
from traceviz.agents.registry import all_agents
from traceviz.index.store import Store
from traceviz.sources.detect_format import Detected, remembered
from traceviz.sources.discovery import RunFile
from traceviz.sources.signature import Signature

# The fields of `Detected`, with the agent by its name.
_Fields = tuple[str, Head, str | None, str | None, tuple[str, ...], str | None]
_Saved = tuple[Signature, _Fields | None]
_decode = msgspec.msgpack.Decoder(_Saved).decode


def scan_with_heads(store: Store, find_runs: Callable[[], dict[str, RunFile]]) -> list[RunFile]:
    """Tell `detect` what the index knows, find the runs, and store what it has learned."""
    agents, stored, known = {it.name: it for it in all_agents()}, store.heads(), {}
    for path, data in stored.items():
        if data is not None:
            signature, it = _decode(data)
            known[path] = signature, it and Detected(agents[it[0]], *it[1:])
            remembered.setdefault(path, known[path])
    before = remembered.copy()
    files = list(find_runs().values())
    found, learned = {file.path for file in files}, {}
    for path, (signature, detected) in remembered.copy().items():
        is_of_this_scan = path in found or before.get(path) != (signature, detected)
        # A file that could not be opened is not known to be no run.
        if (
            is_of_this_scan
            and known.get(path) != (signature, detected)
            and os.access(path, os.R_OK)
        ):
            with suppress(UnicodeEncodeError):
                fields = detected and (detected.agent.name, *detected[1:])
                learned[path] = msgspec.msgpack.encode((signature, fields))
    store.save_heads(learned)
    store.forget(path for path in stored if not os.path.lexists(path))
    return files
