"""The pages, and the fragments that they ask for. These routes change together with the pages."""

import asyncio
import time
from collections.abc import Generator
from pathlib import PurePosixPath

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from traceviz.model.events import Event
from traceviz.render.assets import MEDIA_TYPES, served_file
from traceviz.render.opened_rows import render_body, render_raw
from traceviz.render.pages import render_page
from traceviz.render.reports import report_named
from traceviz.render.rows import render_row
from traceviz.render.sections import section_text
from traceviz.run import Run
from traceviz.timeline.search import BadQuery, Query
from traceviz.web.responses import (
    HTTPError,
    Streamed,
    bad_parameter,
    count_parameter,
    encode,
    find_live_run,
    json_response,
    library_of,
)

_MAX_ROWS = 400
# A search reports, and can be cancelled, this often.
_SEARCH_STEP_S = 0.05


async def _run(request: Request) -> Run:
    live = await find_live_run(request, request.query_params.get("trace", ""))
    library_of(request).throttle.note_request()
    if live.run.position == 0:  # It was let go, and is read again.
        await live.catch_up()
    return live.run


def _row(run: Run, number: str) -> Event:
    rows = run.timeline.rows.all
    if not (number.isdecimal() and len(number) < 19 and int(number) < len(rows)):
        raise HTTPError(404, "Event not found")
    return rows[int(number)]


async def index(request: Request) -> Response:
    library_of(request).throttle.note_page_load()
    return HTMLResponse(render_page())


async def static_file(request: Request) -> Response:
    """Serve a file from memory: a trip to a thread for each would wait behind the reading."""
    name = request.path_params["name"]
    if (content := served_file(name)) is None:
        raise HTTPError(404, "File not found")
    if name == "js/main.js":
        library_of(request).throttle.note_page_load()
        request.app.state.warm_up.page_is_starting()
    return Response(content, media_type=MEDIA_TYPES[PurePosixPath(name).suffix])


async def rows(request: Request) -> Response:
    run = await _run(request)
    numbers = request.query_params.get("rows", "").split(",")[:_MAX_ROWS]
    events = [_row(run, number) for number in numbers]
    bodies = run.bodies
    return json_response(await asyncio.to_thread(lambda: [render_row(e, bodies) for e in events]))


async def body(request: Request) -> Response:
    run, parameters = await _run(request), request.query_params
    event = _row(run, parameters.get("row", ""))
    render = render_raw if "raw" in parameters else render_body
    whole, find = "whole" in parameters, parameters.get("find", "")
    return json_response(await asyncio.to_thread(render, event, run.bodies, whole, find))


async def text(request: Request) -> Response:
    run, parameters = await _run(request), request.query_params
    event, section = _row(run, parameters.get("row", "")), parameters.get("section", "")
    return PlainTextResponse(await asyncio.to_thread(section_text, event, run.bodies, section))


async def report(request: Request) -> Response:
    run, parameters = await _run(request), request.query_params
    found = report_named(parameters.get("name", ""))
    part = parameters.get("part", "")
    html = await asyncio.to_thread(found.render, run, part) if found else None
    if html is None:
        raise HTTPError(404, "Report not found")
    return json_response(html)


async def search(request: Request) -> Response:
    """Stream lines of `{hits, searched}`: matching rows, and how many rows have been looked at."""
    run = await _run(request)
    position = count_parameter(request, "from", 0)
    try:
        query = Query(request.query_params.get("q", ""))
    except BadQuery as error:
        raise bad_parameter(str(error)) from None
    events = run.timeline.rows.all[position:]
    batches = query.search(events, run.bodies) if events else iter(())

    def lines() -> Generator[bytes, None, None]:
        hits, searched, until = [], 0, time.monotonic() + _SEARCH_STEP_S
        for batch_size, found in batches:
            hits += [event.row for event in found]
            searched += batch_size
            if searched == len(events) or time.monotonic() > until:
                yield encode({"hits": hits, "searched": position + searched}) + b"\n"
                hits, until = [], time.monotonic() + _SEARCH_STEP_S

    return Streamed(lines(), "application/x-ndjson")


async def compare(request: Request) -> Response:
    # It loads every rule, which a viewed file's first rows should not wait for.
    from traceviz.web.compare import comparison_page

    return await comparison_page(request)


ROUTES = [
    Route("/", index),
    Route("/static/{name:path}", static_file),
    Route("/page/rows", rows),
    Route("/page/body", body),
    Route("/page/text", text),
    Route("/page/report", report),
    Route("/page/search", search),
    Route("/compare", compare),
]
