"""The overview, the feed and the journal, as JSON."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from traceviz.analysis.overview.feed import MAX_ENTRIES, TABS
from traceviz.fleet import recall
from traceviz.fleet.fleet import Fleet
from traceviz.fleet.snapshot import FILTERS, SORTS
from traceviz.quantities import BadQuantity, parse_seconds
from traceviz.web.responses import (
    bad_parameter,
    choice_parameter,
    count_parameter,
    json_response,
    library_of,
    text_parameter,
)

PAGE_SIZE, MAX_PAGE_SIZE = 20, 200


async def _current(request: Request) -> Fleet:
    await library_of(request).current()
    fleet: Fleet = request.app.state.fleet
    return fleet


async def overview(request: Request) -> Response:
    snapshot = (await _current(request)).snapshot(fresh=True)
    attention = snapshot.rows(snapshot.select(status="attention")[:MAX_PAGE_SIZE])
    about = {"generatedAt": snapshot.generated_at, "totals": snapshot.totals}
    return json_response(about | {"attention": attention, "error": snapshot.error})


async def traces(request: Request) -> Response:
    offset = count_parameter(request, "offset", 0)
    limit = min(count_parameter(request, "limit", PAGE_SIZE), MAX_PAGE_SIZE)
    query = text_parameter(request, "q")
    status, sort = (
        choice_parameter(request, "status", FILTERS),
        choice_parameter(request, "sort", SORTS),
    )
    descending = choice_parameter(request, "order", ("asc", "desc")) == "desc"
    snapshot = (await _current(request)).snapshot(fresh=True)
    found = snapshot.select(query, status, sort, descending=descending)
    page = {"total": len(found), "offset": offset, "limit": limit}
    rows = snapshot.rows(found[offset : offset + limit])
    return json_response({"generatedAt": snapshot.generated_at, **page, "traces": rows})


async def recent_events(request: Request) -> Response:
    tab, limit = (
        choice_parameter(request, "tab", TABS),
        count_parameter(request, "limit", MAX_ENTRIES),
    )
    feed = (await _current(request)).feed(tab or "all", fresh=True)
    return json_response({"events": feed[:limit]})


async def observations(request: Request) -> Response:
    try:
        ago = request.query_params.get("since")
        since_ms = recall.since(parse_seconds(ago) if ago else None)
    except BadQuantity as error:
        raise bad_parameter(f"since: {error}") from None
    query = recall.RecallQuery(
        request.query_params.getlist("tag"),
        since_ms,
        text_parameter(request, "contains"),
        request.query_params.get("issue") or None,
        min(count_parameter(request, "limit", recall.DEFAULT_LIMIT), recall.MAX_LIMIT),
    )
    return json_response(await recall.recall((await _current(request)).library, query))


ROUTES = [
    Route("/api/v1/overview", overview),
    Route("/api/v1/traces", traces),
    Route("/api/v1/events/recent", recent_events),
    Route("/api/v1/observations", observations),
]
