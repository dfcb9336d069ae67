"""`/compare?a=<id>&b=<id>`: two traces side by side, as they are when the page is asked for."""

import asyncio

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from traceviz.analysis.compare.comparison import compare_runs
from traceviz.analysis.compare.runs import ComparedRun
from traceviz.live.library import Library
from traceviz.render.fragments import render_comparison, render_refusal
from traceviz.web.responses import HTTPError, library_of


async def compare(request: Request) -> Response:
    a, b = (request.query_params.get(name) for name in "ab")
    library = library_of(request)
    try:
        if not (a and b):
            raise HTTPError(400, "Pick two traces in the list, and then Compare.")
        with library.viewing(a), library.viewing(b):
            runs = await _run_named(library, a), await _run_named(library, b)
            comparison = await asyncio.to_thread(compare_runs, *runs)
    except HTTPError as refusal:
        # A person follows this link, so the answer is a page.
        return HTMLResponse(render_refusal(str(refusal.error)), refusal.status)
    return HTMLResponse(render_comparison(comparison))


async def _run_named(library: Library, issue_id: str) -> ComparedRun:
    if (live := await library.find(issue_id)) is None:
        raise HTTPError(404, f"There is no trace with the id {issue_id}.")
    await live.catch_up()
    if live.error or not live.run.timeline.rows.all:
        raise HTTPError(422, f"{issue_id}: {live.error or 'it has no events yet'}")
    diagnosis = await live.diagnosis()
    # A copy, since the trace may grow while the thread reads.
    events = list(live.run.timeline.rows.top_level)
    return ComparedRun(live.summary, diagnosis, events, live.run.bodies)


ROUTES = [Route("/compare", compare)]
