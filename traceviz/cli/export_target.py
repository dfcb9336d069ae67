"""Where an export goes: its format by its name, and never over what it is made from."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import click

from traceviz.atomic import atomic_write
from traceviz.export.formats import SUFFIXES
from traceviz.export.options import ExportError, Format
from traceviz.sources.signature import on_disk

STDOUT = "-"


def parse_output_name(output: str, chosen: Format | None) -> tuple[str, Format, bool]:
    """Return the name's stem, the format, and whether it is zipped. A bare `.zip` holds a trace."""
    name = os.path.basename(output)
    zipped = name.lower().endswith(".zip")
    name = name[: -len(".zip")] if zipped else name
    suffix = next((each for each in SUFFIXES if name.lower().endswith(each)), "")
    found = SUFFIXES.get(suffix) or ("jsonl" if zipped else None)
    if chosen == "jsonl" and found == "jsonl.gz":
        chosen = found
    if (form := chosen or found) is None:
        raise click.UsageError(
            f"{output!r} names no format: end it in .html, .jsonl, .jsonl.gz, .md, .atif.json "
            "or .zip, or give --format."
        )
    return name[: len(name) - len(suffix)] or "trace", form, zipped


def refuse_inputs(output: str, inputs: list[str | int]) -> None:
    """Raise if the output is one of these paths or open files, by whatever link or spelling."""
    try:
        target = os.stat(sys.stdout.fileno() if output == STDOUT else output)
    except OSError:
        return
    for each in (it if isinstance(it, int) else on_disk(it) for it in inputs):
        if (isinstance(each, int) or os.path.exists(each)) and _is_same(target, os.stat(each)):
            raise ExportError(f"{output} is an input of this export; choose another name")


def _is_same(target: os.stat_result, given: os.stat_result) -> bool:
    return target.st_size > 0 and os.path.samestat(target, given)


@contextmanager
def open_output(output: str, *, is_binary: bool) -> Iterator[BinaryIO]:
    if output == STDOUT:
        if is_binary and sys.stdout.isatty():
            raise ExportError("this format is not for a terminal; name a file with -o")
        yield sys.stdout.buffer
        return
    try:
        # A device or a pipe, such as /dev/null, must not be replaced.
        is_special = os.path.exists(output) and not os.path.isfile(output)
        with open(output, "wb") if is_special else atomic_write(Path(output)) as file:
            yield file
    except OSError as error:
        raise ExportError(f"cannot write {output}: {(error.strerror or '').lower()}") from None
