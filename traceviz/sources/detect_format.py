"""Telling whose file this is by its first lines. They never change, so each is read once."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple

from traceviz.agents.agent import Agent, Head
from traceviz.agents.files import stem_of
from traceviz.agents.json_lines import BadLine, first_record
from traceviz.agents.registry import recognise
from traceviz.limits import MAX_LINE_BYTES
from traceviz.sources.signature import Signature
from traceviz.sources.source import decompressed

_LINES_TO_RECOGNISE = 21
_MAX_LINES = 20_000
_MAX_BYTES = 4 * MAX_LINE_BYTES
_MAX_REMEMBERED = 100_000
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Detected(NamedTuple):
    """The agent that wrote a file, and what its first lines say."""

    agent: Agent
    head: Head
    # For a trace: the first session that it names, and the run that it is an import of.
    first_session: str | None = None
    imported_from: str | None = None

    @property
    def is_transcript(self) -> bool:
        return self.agent.writes_transcripts

    def outside_title(self, path: str) -> str | None:
        return self.agent.outside_title(path, self.head.id)

    def run_id(self, path: str) -> str:
        """Return the id in the file's name, if any: that in its first lines can be another's."""
        name = os.path.basename(path)
        ids = _UUID.findall(name) if self.is_transcript else []
        return "_".join(ids) or self.head.id or stem_of(name)

    def session_id(self, path: str) -> str | None:
        """Return the id of the file's session. A trace may hold others after it."""
        return self.run_id(path) if self.is_transcript else self.imported_from or self.first_session


# By path. The index fills it from what earlier processes learned.
remembered: dict[str, tuple[Signature, Detected | None]] = {}


def detect(path: str, signature: Signature) -> Detected | None:
    """Return what the file is. None if it is no trace or transcript, or does not say yet."""
    if path in remembered:
        then, detected = remembered[path]
        has_grown = signature.inode == then.inode and signature.size > then.size
        if signature == then or (detected and has_grown):
            return detected
    try:
        with open(path, "rb") as file:
            plain, damage = decompressed(file)
            detected = _identify(_records(plain, damage), os.path.basename(path))
    except (OSError, BadLine):
        detected = None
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
