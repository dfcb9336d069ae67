"""What a file is, by its first lines. Each file is asked once, since those lines never change."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple

from traceviz.formats import recognise
from traceviz.formats.records import BadLine, load_object
from traceviz.formats.transcript import Head, TranscriptDecoder
from traceviz.limits import MAX_LINE_BYTES
from traceviz.watch.signature import Signature
from traceviz.watch.source import decompressed

SUFFIXES = (".jsonl", ".jsonl.zst", ".jsonl.gz")

_LINES_TO_RECOGNISE = 21
_MAX_LINES = 20_000
_MAX_BYTES = 4 * MAX_LINE_BYTES
_MAX_REMEMBERED = 100_000
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Identity(NamedTuple):
    format: str
    head: Head

    @property
    def is_transcript(self) -> bool:
        return self.format != "trace"

    def run_id(self, path: str) -> str:
        """The agents name a run's file by its id. The id in its first lines can be another's."""
        name = os.path.basename(path)
        ids = _UUID.findall(name) if self.is_transcript else []
        return "_".join(ids) or self.head.id or name.partition(".jsonl")[0]


_remembered: dict[str, tuple[Signature, Identity | None]] = {}


def identity_of(path: str, signature: Signature) -> Identity | None:
    """None for a file that is no trace or transcript, or does not say yet."""
    if path in _remembered:
        then, identity = _remembered[path]
        has_grown = signature.inode == then.inode and signature.size > then.size
        if signature == then or (identity and has_grown):
            return identity
    try:
        with open(path, "rb") as file:
            plain, damage = decompressed(file)
            identity = _identify(_records(plain, damage), os.path.basename(path))
    except (OSError, BadLine):
        identity = None
    if len(_remembered) >= _MAX_REMEMBERED:
        _remembered.clear()
    _remembered[path] = signature, identity
    return identity


def _records(file: BinaryIO, damage: tuple[type[Exception], ...]) -> Iterator[dict[str, Any]]:
    size = 0
    with suppress(*damage):
        for line in islice(iter(lambda: file.readline(MAX_LINE_BYTES), b""), _MAX_LINES):
            if len(line) == MAX_LINE_BYTES or (size := size + len(line)) > _MAX_BYTES:
                return
            try:
                record = load_object(line)
            except BadLine:
                continue
            yield record


def _identify(records: Iterator[dict[str, Any]], file_name: str) -> Identity | None:
    for record in islice(records, _LINES_TO_RECOGNISE):
        if found := recognise(record):
            decoder, info = found
            if not issubclass(decoder, TranscriptDecoder):
                return Identity(decoder.name, Head(info.issue_id or ""))
            head = decoder.head(chain([record], records), file_name)
            return Identity(decoder.name, head) if head else None
    return None
