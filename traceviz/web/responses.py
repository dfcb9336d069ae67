"""What the routes share: finding the library, reading parameters, and answering in JSON."""

from typing import Any

import msgspec
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response

from traceviz.fleet.fleet import Fleet
from traceviz.live.followed import Followed
from traceviz.live.library import Library
from traceviz.text import mend_all


class Refusal(Exception):
    def __init__(self, status: int, error: object) -> None:
        self.status, self.error = status, error


def bad_parameter(message: str, code: str = "invalid_query_parameter") -> Refusal:
    return Refusal(400, {"code": code, "message": message})


async def answer_refusal(_: Request, refusal: Exception) -> Response:
    assert isinstance(refusal, Refusal)
    return json_response({"error": refusal.error}, refusal.status)


def encode(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return msgspec.json.encode(mend_all(msgspec.to_builtins(value)))


def json_response(value: Any, status: int = 200) -> Response:
    return Response(encode(value), status, media_type="application/json")


def library_of(connection: HTTPConnection) -> Library:
    library: Library = connection.app.state.library
    library.start()
    return library


def fleet_of(connection: HTTPConnection) -> Fleet:
    library_of(connection)
    fleet: Fleet = connection.app.state.fleet
    return fleet


async def trace_named(request: Request, issue_id: str) -> Followed:
    if (trace := await library_of(request).find(issue_id)) is None:
        raise Refusal(404, "Ticket not found")
    return trace


def count_parameter(request: Request, name: str, default: int) -> int:
    if not (text := request.query_params.get(name)):
        return default
    if not (text.isdecimal() and len(text) < 19):
        raise bad_parameter(f"{name} must be a whole number, zero or more")
    return int(text)
