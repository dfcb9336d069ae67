"""Writes an export in the chosen format, and names its file."""

import gzip
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from io import BufferedWriter
from typing import BinaryIO, cast

from traceviz.export import otlp
from traceviz.export.options import Format, Options, Progress, no_progress
from traceviz.export.prepare import PreparedTrace
from traceviz.model.provenance import Provenance
from traceviz.redaction.review import Review
from traceviz.sources.source import Source

GITHUB_BYTES = 25_000_000

# By the end of a file's name. The first for a format is the one that is given to a new file.
SUFFIXES: dict[str, Format] = {
    ".html": "html",
    ".htm": "html",
    ".jsonl.gz": "jsonl.gz",
    ".otlp.json": "otlp",
    ".otlp.jsonl": "otlp",
    ".otlp": "otlp",
    ".atif.json": "atif",
    ".atif": "atif",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".md": "md",
    ".markdown": "md",
}
_COMPRESSION = 6


def write_export(
    source: Source,
    options: Options,
    out: BinaryIO,
    progress: Progress = no_progress,
    name: str = "trace",
    review: Review | None = None,
) -> Provenance:
    """Export a run, and return what was left out. `name` is the stem of the file inside a zip.

    `review` collects the random-looking strings that stay in it.
    """
    if options.format == "otlp":
        otlp.check_installed()
    prepared = PreparedTrace(source, options, progress)
    prepared.review = review or prepared.review
    return write_prepared(prepared, options, out, progress, name)


def write_prepared(
    prepared: PreparedTrace, options: Options, out: BinaryIO, progress: Progress, name: str
) -> Provenance:
    with _zipped(out, _plain_name(name, options)) if options.zip else nullcontext(out) as file:
        if options.format == "jsonl":
            prepared.write(file.write)
        elif options.format == "jsonl.gz":
            # With no name and no time, the header gives nothing away.
            packed = gzip.GzipFile("", "wb", _COMPRESSION, file, mtime=0)
            with BufferedWriter(packed) as buffered:
                prepared.write(buffered.write)
        elif options.format == "otlp":
            from traceviz.export.otlp.finished_run import write_spans

            write_spans(prepared.read(), file, progress, content=options.content)
        elif options.format == "atif":
            from traceviz.export.atif.document import write_trajectory

            write_trajectory(prepared, file, progress)
        elif options.format == "md":
            from traceviz.export.summary import summary_of

            file.write(summary_of(prepared.read(diagnose=True)).encode())
        else:
            from traceviz.export.page.document import write_page_in_parallel

            write_page_in_parallel(*prepared.finish(), file, progress)
    return prepared.provenance


def file_name(stem: str, options: Options) -> str:
    return _plain_name(stem, options) + (".zip" if options.zip else "")


def size_advice(size: int, options: Options) -> str | None:
    """Say how to shrink a file that is too large to attach on GitHub. None if it fits."""
    if size <= GITHUB_BYTES:
        return None
    ways = "a slice (--finding N, --turns A:B, --events A:B) or --shape-only"
    if options.format != "jsonl.gz" and not (options.zip and options.format != "html"):
        smaller = ".zip" if options.format in ("otlp", "atif") else ".jsonl.gz"
        ways += f"; a {smaller} file is also smaller"
    excess = f"At {size / 1e6:,.1f} MB it is over GitHub's 25 MB for an attachment."
    return f"{excess} Narrow it with {ways}."


def _plain_name(stem: str, options: Options) -> str:
    return stem + next(suffix for suffix, it in SUFFIXES.items() if it == options.format)


@contextmanager
def _zipped(out: BinaryIO, name: str) -> Iterator[BinaryIO]:
    entry = zipfile.ZipInfo(name, datetime.now().timetuple()[:6])
    entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
    with zipfile.ZipFile(out, "w") as archive, archive.open(entry, "w", force_zip64=True) as file:
        yield cast(BinaryIO, file)
