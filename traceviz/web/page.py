"""The pages, and the fragments that they ask for. These routes change together with the pages."""

import asyncio
import time
from collections.abc import Generator
from pathlib import PurePosixPath

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from traceviz.analysis.compare.comparison import compare_runs
from traceviz.analysis.compare.runs import ComparedRun
from traceviz.live.library import Library
from traceviz.model.events import Event
from traceviz.render.assets import MEDIA_TYPES, served_file
from traceviz.render.opened_rows import render_body, render_raw
from traceviz.render.pages import render_comparison, render_page, render_refusal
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
    """Show the runs `a` and `b` side by side, as they are when the page is asked for."""
    a, b = (request.query_params.get(name) for name in "ab")
    library = library_of(request)
    try:
        if not (a and b):
            raise HTTPError(400, "Pick two traces in the list, and then Compare.")
        with library.viewing(a), library.viewing(b):
            runs = await _compared_run(library, a), await _compared_run(library, b)
            comparison = await asyncio.to_thread(compare_runs, *runs)
    except HTTPError as refusal:
        # A person follows this link, so the answer is a page.
        return HTMLResponse(render_refusal(str(refusal.error)), refusal.status)
    return HTMLResponse(render_comparison(comparison))


async def _compared_run(library: Library, issue_id: str) -> ComparedRun:
    if (live := await library.find(issue_id)) is None:
        raise HTTPError(404, f"There is no trace with the id {issue_id}.")
    await live.catch_up()
    if live.error or not live.run.timeline.rows.all:
        raise HTTPError(422, f"{issue_id}: {live.error or 'it has no events yet'}")
    diagnosis = await live.diagnosis()
    # A copy, since the run may grow while the thread reads.
    events = list(live.run.events)
    return ComparedRun(live.summary, diagnosis, events, live.run.bodies)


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
