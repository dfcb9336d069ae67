"""The page that compares two runs."""

import asyncio

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from traceviz.analysis.compare.comparison import compare_runs
from traceviz.analysis.compare.runs import ComparedRun
from traceviz.live.library import Library
from traceviz.render.templates import render_macro
from traceviz.web.responses import (
    HTTPError,
    library_of,
)

_TEMPLATE = "compare.html"


async def comparison_page(request: Request) -> Response:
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
        return HTMLResponse(
            render_macro(_TEMPLATE, "refusal_page", str(refusal.error)), refusal.status
        )
    return HTMLResponse(render_macro(_TEMPLATE, "comparison_page", comparison))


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
