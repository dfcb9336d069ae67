"""Search, usage and lessons: as JSON under `/api/v1/`, and for the pages under `/page/history/`."""

import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, cast

from msgspec.structs import replace
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from traceviz.errors import TracevizError
from traceviz.export.markdown import sentence
from traceviz.fleet.snapshot import FILTERS
from traceviz.history.filters import NAMES, Filters, parse_filters
from traceviz.history.history import History
from traceviz.history.lessons.report import DEFAULT_LIMIT, lessons
from traceviz.history.search.query import DEFAULT_MATCHES, search
from traceviz.history.usage.report import GROUPINGS, usage
from traceviz.render.history_controls import render_blank, render_left_out, render_suggestions
from traceviz.render.lessons import render_lessons
from traceviz.render.matches import render_matches
from traceviz.render.usage import MEASURES, render_usage
from traceviz.text import plural
from traceviz.web.responses import (
    HTTPError,
    bad_parameter,
    choice_parameter,
    count_parameter,
    json_response,
    library_of,
    text_parameter,
)
from traceviz.web.served_history import ServedHistory

# It runs in the history's thread. What makes it has checked the request, on the event loop.
Question = Callable[[History], Any]
Endpoint = Callable[[Request], Awaitable[Response]]

RUNS_FOUND = 20
# After this long, a page is told how far the index has got, and asks again.
_PATIENCE_S = 0.5
_OPTION = re.compile(rf"(?:^|(?<=before ))--(?={'|'.join(NAMES)})")


def _served(request: Request) -> ServedHistory:
    library_of(request)
    served: ServedHistory = request.app.state.history
    return served


def _filters(request: Request) -> Filters:
    try:
        return parse_filters({name: text_parameter(request, name) for name in NAMES})
    except TracevizError as error:
        # Here a filter is no option of a command, so it is named without dashes.
        raise bad_parameter(_OPTION.sub("", str(error))) from None


def _search(request: Request) -> Question:
    text, filters = text_parameter(request, "q"), _filters(request)
    limit = count_parameter(request, "limit", RUNS_FOUND)
    matches = count_parameter(request, "matches", DEFAULT_MATCHES)
    return lambda history: search(history, text, filters, limit, matches)


def _usage(request: Request) -> Question:
    filters, by = _filters(request), choice_parameter(request, "by", GROUPINGS) or "day"
    return lambda history: usage(history, filters.widened(history.runs()), by)


def _lessons(request: Request) -> Question:
    filters, limit = _filters(request), count_parameter(request, "limit", DEFAULT_LIMIT)
    return lambda history: lessons(history, filters.widened(history.runs()), limit)


def _search_reply(request: Request) -> Question:
    """Answer the overview. Its table lists the runs that pass the filters, so this need not."""
    text, filters = text_parameter(request, "q"), _filters(request)
    limit = count_parameter(request, "limit", RUNS_FOUND)
    wanted = None
    if status := choice_parameter(request, "status", FILTERS):
        rows = request.app.state.fleet.snapshot(fresh=True).select(status=status)
        wanted = {it.row.issue_id for it in rows}

    def reply(history: History) -> dict[str, str]:
        if not (text or filters.file) or not history.runs():
            return {}
        result = search(history, text, filters, limit if wanted is None else 0)
        if wanted is not None:
            passing = history.runs(filters.widened(history.runs()))
            runs = [run for run in result.runs if run.issue_id in wanted]
            searched = sum(run.issue_id in wanted for run in passing)
            result = replace(result, searched=searched, total=len(runs), runs=runs[: limit or None])
        summary = f"{'In the text of' if text else 'Changed in'} {plural(result.total, 'trace')}"
        html = render_matches(result, text) + render_left_out(history.unreadable)
        return {"html": html, "summary": summary if result.total else ""}

    return reply


def _usage_reply(request: Request) -> Question:
    filters, by = _filters(request), choice_parameter(request, "by", GROUPINGS) or "day"
    measure = choice_parameter(request, "chart", MEASURES) or "cost"
    typed = {name: text for name in NAMES if (text := request.query_params.get(name))}

    def render(history: History) -> str:
        meant = filters.widened(history.runs())
        days = usage(history, meant, "day")
        table = days if by == "day" else usage(history, meant, by)
        return render_usage(days, table, measure, typed)

    return _report_reply(request, render)


def _lessons_reply(request: Request) -> Question:
    question = _lessons(request)
    return _report_reply(request, lambda history: render_lessons(question(history), sentence))


def _report_reply(request: Request, render: Callable[[History], str]) -> Question:
    empty = render_blank("No runs yet", "traceviz looked in:", _served(request).places)

    def reply(history: History) -> dict[str, str]:
        html = render(history) if history.runs() else empty
        return {"html": render_left_out(history.unreadable) + html}

    return reply


def _suggestions_reply(_: Request) -> Question:
    return lambda history: {"html": render_suggestions(history.runs())}


def _for_programs(question_in: Callable[[Request], Question]) -> Endpoint:
    """Make an endpoint that waits for the index, however long that takes."""

    async def endpoint(request: Request) -> Response:
        question, served = question_in(request), _served(request)
        await served.catch_up(time.monotonic())
        try:
            return json_response(await served.ask(question))
        except TracevizError as error:
            raise HTTPError(500, {"code": "history_unavailable", "message": str(error)}) from None

    return endpoint


def _for_the_page(question_in: Callable[[Request], Question]) -> Endpoint:
    """Make an endpoint that answers with a `HistoryReply`, as types/messages.d.ts has it."""

    async def endpoint(request: Request) -> Response:
        served, asked_at = _served(request), time.monotonic()
        # A page that asks again keeps its first time, or a busy folder would never be caught up.
        with suppress(KeyError, ValueError):
            asked_at = min(asked_at, float(request.query_params["askedAt"]))
        try:
            question_in(request)  # A bad filter is refused without the wait.
            if not await served.catch_up(asked_at, _PATIENCE_S):
                return json_response(
                    {"indexing": {"progress": served.progress, "askedAt": asked_at}}
                )
            if await request.is_disconnected():  # The user has typed on.
                return Response(status_code=204)
            return json_response(await served.ask(question_in(request)))
        except HTTPError as refusal:
            return json_response({"error": cast("dict[str, str]", refusal.error)["message"]})
        except TracevizError as error:
            return json_response({"error": str(error)})

    return endpoint


ROUTES = [
    Route("/api/v1/search", _for_programs(_search)),
    Route("/api/v1/usage", _for_programs(_usage)),
    Route("/api/v1/lessons", _for_programs(_lessons)),
    Route("/page/history/search", _for_the_page(_search_reply)),
    Route("/page/history/usage", _for_the_page(_usage_reply)),
    Route("/page/history/lessons", _for_the_page(_lessons_reply)),
    Route("/page/history/suggestions", _for_the_page(_suggestions_reply)),
]
