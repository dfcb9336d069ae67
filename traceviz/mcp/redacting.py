"""Redacts as an export does: a secret that a run gives away anywhere is removed all through it."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import msgspec

from traceviz.analysis.overview.brief import redacted
from traceviz.export.collect_secrets import learn_run
from traceviz.export.options import Options
from traceviz.export.prepare import PreparedTrace
from traceviz.export.scrubber import Scrubber
from traceviz.history.entries import RunEntry
from traceviz.run import Run
from traceviz.sources.source import open_source

# The next question names a run or an event by these, so they must stay as they are.
_IDS = ("issueId", "shortId", "eventId")


def redacted_run(entry: RunEntry) -> Run:
    """Return a redacted copy of a run. Making it takes about a third of a second a megabyte."""
    return _redacted_run(entry.path, _state_of(entry))


def redactor_of(entry: RunEntry) -> Callable[[str], str]:
    """Return a function that redacts a text of this run. It is far quicker to get than a copy."""
    return _redactor_of(entry.path, _state_of(entry))


def redacted_fields(record: Any, redact: Callable[[str], str] = str) -> Any:
    """Redact a record's short texts. They may have been cut, in the middle of a secret too."""
    value = msgspec.to_builtins(record)
    if isinstance(value, dict):
        return {k: it if k in _IDS else redacted_fields(it, redact) for k, it in value.items()}
    if isinstance(value, list | tuple):
        return [redacted_fields(item, redact) for item in value]
    return redacted(redact(value)) if isinstance(value, str) else value


def _state_of(entry: RunEntry) -> bytes:
    """Return something that changes when a run grows."""
    return msgspec.msgpack.encode((entry.last_ms, entry.stats))


@lru_cache(maxsize=2)
def _redacted_run(path: str, _state: bytes) -> Run:
    return PreparedTrace(open_source(path), Options()).read(diagnose=True)


@lru_cache(maxsize=64)
def _redactor_of(path: str, _state: bytes) -> Callable[[str], str]:
    scrubber = Scrubber()
    learn_run(open_source(path), scrubber)
    return lambda text: scrubber.text(text, "text")
