"""`traceviz emit`: updates from standard input, appended to a trace as they arrive.

It writes what it has read before it reads more, so a slow disk slows the producer and nothing is
dropped. A bad line never costs a good one.
"""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click
import msgspec

from traceviz.agents.json_lines import BadLine, is_blank, load_object, parse_time
from traceviz.capture.envelope import LINE_KEYS, InvalidUpdate, dropped_update, ignored_keys_warning
from traceviz.capture.files import WriteFailed, append_lines, trace_path
from traceviz.capture.lines import UnwritableUpdate, encode_line
from traceviz.capture.paths import resolve_trace_dir
from traceviz.cli.options import dir_option
from traceviz.cli.output import warn
from traceviz.errors import TracevizError
from traceviz.limits import TOO_DEEP, TOO_LONG
from traceviz.redaction.redactor import Redactor
from traceviz.redaction.registered import SHORTEST_SECRET
from traceviz.splitting import BATCH_BYTES, Batch, LineSplitter
from traceviz.text import as_typed, plural
from traceviz.timeline.not_a_trace import HEAD_BYTES, why_not_a_trace

MOST_REPORTED_LINES = 20

_decode = msgspec.json.Decoder(dict[str, Any]).decode


@click.command()
@dir_option
@click.option("--issue", "issue_id", required=True, metavar="ID", help="The issue's id.")
@click.option(
    "--identifier",
    metavar="NAME",
    help="The name that people know it by.  [default: a line's issueIdentifier, else the id]",
)
@click.option(
    "--secret-env",
    "secret_variables",
    multiple=True,
    metavar="VARIABLE",
    help="Also redact this environment variable's value. Can be repeated.",
)
@click.option("--no-redact", is_flag=True, help="Store secrets as they are.")
def emit(
    trace_dir: Path | None,
    issue_id: str,
    identifier: str | None,
    secret_variables: tuple[str, ...],
    no_redact: bool,
) -> None:
    """Append updates, read as JSON lines from standard input, to a trace.

    A bad line is reported and skipped, and makes the exit status 1.

    \b
    Examples:
      echo '{"type": "checkpoint", "message": {"label": "Tests pass"}}' |
        traceviz emit --issue ENG-1
      traceviz emit --issue 7 < updates.jsonl
    """
    if no_redact and secret_variables:
        raise click.UsageError("--secret-env cannot be used with --no-redact.")
    redactor = None if no_redact else Redactor(map(_secret_in, secret_variables))
    path = trace_path(resolve_trace_dir(trace_dir), issue_id)
    writer = _TraceWriter(path, issue_id, identifier and as_typed(identifier), redactor)
    for batch in writer.read_batches():
        writer.append(batch)
    writer.raise_if_skipped()


def _secret_in(variable: str) -> str:
    value = os.environ.get(variable, "")
    if len(value) < SHORTEST_SECRET:
        raise TracevizError(f"${variable} is not set, or has under {SHORTEST_SECRET} characters")
    return value


class _TraceWriter:
    def __init__(
        self, path: Path, issue_id: str, identifier: str | None, redactor: Redactor | None
    ) -> None:
        self._path = path
        self._issue_id = issue_id
        self._identifier = identifier
        self._redactor = redactor
        self._known_keys = set(LINE_KEYS)
        self._head = b""
        self._written = 0
        self._skipped = 0

    def read_batches(self) -> Iterator[Batch]:
        splitter = LineSplitter()
        while data := os.read(0, BATCH_BYTES):
            self._head = self._head or data[:HEAD_BYTES]
            yield from splitter.feed(data)
        if splitter.has_tail:
            yield splitter.take_tail()

    def append(self, batch: Batch) -> None:
        lines: dict[int, bytes] = {}
        for number, raw in enumerate(batch.lines or [None], batch.first_number):
            try:
                if line := self._encode(number, raw):
                    lines[number] = line
                    self._written += 1
            except (BadLine, InvalidUpdate, UnwritableUpdate) as error:
                self._skip(number, str(error))
                if str(error) in (TOO_LONG, TOO_DEEP):
                    lines[number] = self._line(dropped_update(1))
        try:
            if lines:
                append_lines(self._path, list(lines.values()))
        except WriteFailed as error:
            stopped_at = [*lines, max(lines) + 1][error.written]
            raise TracevizError(
                f"{error}; input from line {stopped_at} on is not written"
            ) from None

    def raise_if_skipped(self) -> None:
        if not self._skipped:
            return
        skipped = plural(self._skipped, "bad line")
        if not self._written:
            raise TracevizError(f"no update was written: {why_not_a_trace(self._head, skipped)}")
        raise TracevizError(f"wrote {plural(self._written, 'update')} and skipped {skipped}")

    def _encode(self, number: int, raw: bytes | None) -> bytes | None:
        if raw is None:
            raise BadLine(TOO_LONG)
        try:
            update = _decode(raw)
        except (ValueError, RecursionError):
            if is_blank(raw):
                return None
            update = load_object(raw)
        try:
            line = self._line(update)
        except InvalidUpdate:
            # Any spelling of a time that readers take, such as JavaScript's Date.now().
            line = self._line(update | {"timestamp": parse_time(update.get("timestamp"))})
        if not self._known_keys.issuperset(update):
            warn(f"line {number}: {ignored_keys_warning(update.keys() - self._known_keys)}")
            self._known_keys.update(update)
        return line

    def _line(self, update: Mapping[str, Any]) -> bytes:
        identifier = self._identifier or update.get("issueIdentifier") or self._issue_id
        return encode_line(self._issue_id, identifier, update, self._redactor)

    def _skip(self, number: int, cause: str) -> None:
        self._skipped += 1
        if self._skipped <= MOST_REPORTED_LINES:
            warn(f"line {number}: {cause}")
