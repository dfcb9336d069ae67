"""Files that are one JSON document. The agent that wrote one turns it into lines."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from traceviz.agents.agent import Agent, Document
from traceviz.agents.registry import all_agents
from traceviz.errors import SourceError
from traceviz.limits import MAX_DOCUMENT_BYTES, MIB, TOO_DEEP
from traceviz.sources.signature import Signature, signature_of

MARK_BYTES = 4096

_OPENING = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"')
_INDENTED = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{[ \t]*[\r\n]")
_NEXT_RECORD = re.compile(rb"[\r\n]\s*\S")
_PEEK_BYTES = MIB
_TOO_LARGE = f"a single JSON document is limited to {MAX_DOCUMENT_BYTES // MIB} MiB"

# Gives a file's bytes from one position to another.
Read = Callable[[int, int], bytes]


class Converted(NamedTuple):
    """A document as the records of its agent's lines."""

    agent: Agent
    records: list[dict[str, Any]]
    # The other files that it names, as they were before they were read. A missing one has None.
    linked: dict[str, Signature | None]


def marked_agent(head: bytes) -> Agent | None:
    """Return the agent whose documents begin like this."""
    marks = ((agent, agent.document_mark) for agent in all_agents())
    return next((it for it, mark in marks if mark and mark.search(head, endpos=MARK_BYTES)), None)


def convert(name: str, read: Read, size: int, path: Path | None) -> Converted | None:
    """Return the file's records, or None unless it is an agent's document.

    Raises `SourceError` for one that is too large or damaged.
    """
    head = read(0, _PEEK_BYTES)
    if not _OPENING.match(head) or not (_INDENTED.match(head) or _is_one_line(head)):
        return None
    if size > _PEEK_BYTES and not marked_agent(head):
        return None
    try:
        content = _load(read, size)
    except SourceError as error:
        if marked_agent(head):
            raise SourceError(f"{name}: {error}") from None
        return None
    if content is None:
        return None
    linked: dict[str, Signature | None] = {}
    document = Document(content, path, lambda other: _load_linked(path, other, linked))
    try:
        for agent in all_agents():
            if (records := agent.records_of(document)) is not None:
                return Converted(agent, list(records), linked)
    except RecursionError:
        raise SourceError(f"{name}: {TOO_DEEP}") from None
    return None


def _is_one_line(head: bytes) -> bool:
    return not _NEXT_RECORD.search(head.strip())


def _load(read: Read, size: int) -> dict[str, Any] | None:
    """Return the file's one object, or None if it holds something else."""
    if size > MAX_DOCUMENT_BYTES:
        raise SourceError(_TOO_LARGE)
    try:
        content = json.loads(read(0, size))
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return None
        is_cut = not error.doc.rstrip().endswith("}") or error.pos == len(error.doc)
        cause = "cut off" if is_cut else f"not valid JSON at line {error.lineno}"
        raise SourceError(f"the document is {cause}") from None
    except UnicodeDecodeError:
        raise SourceError("the document is not UTF-8, or is cut off") from None
    except RecursionError:
        raise SourceError(TOO_DEEP) from None
    except ValueError:
        raise SourceError("the document holds a number too long to read") from None
    return content if isinstance(content, dict) else None


def _load_linked(
    own: Path | None, name: str, linked: dict[str, Signature | None]
) -> dict[str, Any] | None:
    if own is None:
        return None
    with suppress(OSError, ValueError, SourceError):
        folder = Path(os.path.realpath(own.parent))
        path = Path(os.path.realpath(folder / name))
        if path.is_relative_to(folder) and path != folder / own.name:
            signature = linked[str(path)] = signature_of(path, follow_symlinks=False)
            return _load(lambda *_: path.read_bytes(), signature.size) if signature else None
    return None
