"""The Export button's route. It only reads: the file is made in a private, unnamed one.

The options come in a header, since a text to redact is a secret and proxies log addresses.
Another site cannot send that header, so it cannot set the server to work either.
"""

import asyncio
import tempfile
import threading
from collections.abc import Generator
from typing import BinaryIO, cast
from urllib.parse import quote, unquote_to_bytes

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from traceviz.agents.trace.provenance import export_notes
from traceviz.errors import TracevizError
from traceviz.export.options import Options
from traceviz.limits import MIB
from traceviz.live.listed_run import ListedRun
from traceviz.model.provenance import Provenance
from traceviz.redaction.review import RandomString, Review
from traceviz.sources.signature import Replaced
from traceviz.sources.source import Source
from traceviz.web.responses import HTTPError, Streamed, encode, library_of

# Each holds JSON, percent-encoded.
_OPTIONS_HEADER, _REPORT_HEADER = "Traceviz-Options", "Traceviz-Report"
# Not the trace's id, which may be among the things that are redacted.
_STEM = "trace"
# Of the strings to review. Proxies allow a few kilobytes of headers.
_MOST_LISTED = 12


async def export(request: Request) -> Response:
    from traceviz.export.formats import file_name, size_advice  # Few servers ever need it.

    options = _options(request)
    library = library_of(request)
    if (listed := await library.lookup(request.query_params.get("trace", ""))) is None:
        raise HTTPError(404, "Ticket not found")
    left = threading.Event()
    watching = asyncio.create_task(_until_gone(request))
    watching.add_done_callback(lambda _: left.set())
    try:
        # One at a time, since each takes a processor and holds an index of the whole trace.
        async with request.app.state.exporting:
            source = await _source_of(listed)
            file, provenance, review = await asyncio.to_thread(_write, source, options, left)
    except TracevizError as error:
        raise HTTPError(422, str(error)) from None
    except OSError as error:
        raise HTTPError(500, (error.strerror or str(error)).lower()) from None
    finally:
        watching.cancel()
        library.collector.ask()
    name, size = file_name(_STEM, options), file.tell()
    notes = [*export_notes(provenance), *filter(None, [size_advice(size, options)])]
    shown = [{"before": it.before, "text": it.shortened} for it in review[:_MOST_LISTED]]
    report = {"name": name, "notes": notes, "toReview": len(review), "review": shown}
    headers = {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Content-Length": str(size),
        _REPORT_HEADER: quote(encode(report)),
    }
    return Streamed(_pieces(file), "application/octet-stream", headers)


def _options(request: Request) -> Options:
    try:
        text = unquote_to_bytes(request.headers.get(_OPTIONS_HEADER, ""))
        return msgspec.json.decode(text, type=Options)
    except ValueError as error:
        problem = f"the {_OPTIONS_HEADER} header must hold the options: {error}"
        raise HTTPError(400, problem) from None


async def _until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def _source_of(listed: ListedRun) -> Source:
    try:
        return await asyncio.to_thread(listed.make_tail().source)
    except (FileNotFoundError, Replaced):
        raise HTTPError(404, "the trace's file is gone, or was just replaced") from None


def _write(
    source: Source, options: Options, left: threading.Event
) -> tuple[BinaryIO, Provenance, list[RandomString]]:
    from traceviz.export.formats import write_export

    def stop_if_left(*_: object) -> None:
        if left.is_set():
            raise HTTPError(400, "the export was cancelled")

    stop_if_left()
    file = cast(BinaryIO, tempfile.TemporaryFile())  # noqa: SIM115  # Closed once it is sent.
    try:
        review = Review()
        provenance = write_export(source, options, file, stop_if_left, _STEM, review)
        file.flush()  # A full disk must show before the answer has begun.
        return file, provenance, review.found
    except BaseException:
        file.close()
        raise


def _pieces(file: BinaryIO) -> Generator[bytes, None, None]:
    with file:
        file.seek(0)
        while piece := file.read(MIB):
            yield piece


ROUTES = [Route("/page/export", export)]
