"""Telling whose file this is by its first lines. They never change, so each is read once.

A document has no such lines, and is read again whenever it changes.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from traceviz.agents.agent import Agent, Head
from traceviz.agents.files import DOCUMENT_SUFFIX, stem_of
from traceviz.agents.json_lines import BadLine, first_record
from traceviz.agents.registry import recognise
from traceviz.errors import SourceError
from traceviz.limits import MAX_LINE_BYTES
from traceviz.sources import documents
from traceviz.sources.compression import decompressed
from traceviz.sources.signature import Signature
from traceviz.sources.stores import listing_around
from traceviz.text import UUID

_LINES_TO_RECOGNISE = 21
_MAX_LINES = 20_000
_MAX_BYTES = 4 * MAX_LINE_BYTES
_MAX_REMEMBERED = 100_000


class Detected(NamedTuple):
    """The agent that wrote a file, and what its first lines say."""

    agent: Agent
    head: Head
    # For a trace: the first session that it names, and the run that it is an import of.
    first_session: str | None = None
    imported_from: str | None = None
    # For a document: the other files that it names, which are part of its run.
    linked: tuple[str, ...] = ()
    # For a session in a store: its title in the store's list.
    stored_title: str | None = None

    @property
    def is_transcript(self) -> bool:
        return self.agent.writes_transcripts

    def outside_facts(self, path: str) -> dict[str, str]:
        """Return the session's title and project, where the agent keeps them in other files."""
        title = self.stored_title or self.agent.outside_title(path, self.head.id)
        facts = {"title": title, "project": self.agent.outside_project(path)}
        return {name: value for name, value in facts.items() if value}

    def run_id(self, path: str) -> str:
        """Return the id in the file's name, if any: that in its first lines can be another's."""
        name = os.path.basename(path)
        ids = UUID.findall(name) if self.is_transcript else []
        return "_".join(ids) or self.head.id or stem_of(name).removesuffix(DOCUMENT_SUFFIX)

    def session_id(self, path: str) -> str | None:
        """Return the id of the file's session. A trace may hold others after it."""
        return self.run_id(path) if self.is_transcript else self.imported_from or self.first_session


# By path. The index fills it from what earlier processes learned.
remembered: dict[str, tuple[Signature, Detected | None]] = {}


def detect(path: str, signature: Signature) -> Detected | None:
    """Return what the file is. None if it is no trace or transcript, or does not say yet."""
    if (listing := listing_around(path)) and (session := listing.sessions.get(path)):
        return Detected(listing.agent, session.head, stored_title=session.title)
    then, known = remembered.get(path, (None, None))
    is_document = path.endswith(DOCUMENT_SUFFIX)
    has_grown = then and signature.inode == then.inode and signature.size > then.size
    if signature == then or (known and has_grown and not is_document):
        return known
    try:
        detected = _detect_document(path, signature, known) if is_document else _detect_lines(path)
    except (OSError, BadLine):
        detected = None
    return _remember(path, signature, detected)


def remember_document(path: str, signature: Signature, converted: documents.Converted) -> None:
    """Save `detect` from reading a document that has just been read."""
    with suppress(BadLine):
        _remember(path, signature, _identify_document(path, converted))


def _detect_lines(path: str) -> Detected | None:
    with open(path, "rb") as file:
        plain, damage = decompressed(file)
        return _identify(_records(plain, damage), os.path.basename(path))


def _detect_document(path: str, signature: Signature, known: Detected | None) -> Detected | None:
    """One that cannot be read is a run all the same: it may be in the middle of a rewrite."""
    with open(path, "rb") as file:

        def read(start: int, stop: int) -> bytes:
            file.seek(start)
            return file.read(stop - start)

        if (agent := documents.marked_agent(read(0, documents.MARK_BYTES))) is None:
            return None
        try:
            converted = documents.convert(path, read, signature.size, Path(path))
        except SourceError:
            return known or Detected(agent, Head(""))
    return converted and _identify_document(path, converted)


def _identify_document(path: str, converted: documents.Converted) -> Detected | None:
    head = converted.agent.head(iter(converted.records), os.path.basename(path))
    return head and Detected(converted.agent, head, linked=tuple(converted.linked))


def _remember(path: str, signature: Signature, detected: Detected | None) -> Detected | None:
    if len(remembered) >= _MAX_REMEMBERED:
        remembered.clear()
    remembered[path] = signature, detected
    return detected


def _records(file: BinaryIO, damage: tuple[type[Exception], ...]) -> Iterator[dict[str, Any]]:
    size = 0
    with suppress(*damage):
        for line in islice(iter(lambda: file.readline(MAX_LINE_BYTES), b""), _MAX_LINES):
            if len(line) == MAX_LINE_BYTES or (size := size + len(line)) > _MAX_BYTES:
                return
            try:
                record = first_record(line)
            except BadLine:
                continue
            yield record


def _identify(records: Iterator[dict[str, Any]], file_name: str) -> Detected | None:
    for record in islice(records, _LINES_TO_RECOGNISE):
        if found := recognise(record):
            agent = found[0]
            if (head := agent.head(chain([record], records), file_name)) is None:
                return None
            if agent.writes_transcripts:
                return Detected(agent, head)
            opening = chain([record], islice(records, _LINES_TO_RECOGNISE))
            session = next((it["sessionId"] for it in opening if it.get("sessionId")), None)
            return Detected(agent, head, str(session) if session else None, _import_source(record))
    return None


def _import_source(record: dict[str, Any]) -> str | None:
    match record:
        case {"traceviz": {"source": [str(run_id), *_]}}:
            return run_id
    return None
