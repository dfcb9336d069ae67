"""What the routes share: finding the library, reading parameters, and answering in JSON."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from traceviz.live.library import Library
from traceviz.live.live_run import LiveRun
from traceviz.text import mend_all
from traceviz.timeline.search import MAX_QUERY_CHARS

T = TypeVar("T", bound=str)


class HTTPError(Exception):
    """Raised by a route to answer with this status and `{"error": error}`."""

    def __init__(self, status: int, error: object) -> None:
        self.status, self.error = status, error


def bad_parameter(message: str, code: str = "invalid_query_parameter") -> HTTPError:
    return HTTPError(400, {"code": code, "message": message})


async def error_response(_: Request, refusal: Exception) -> Response:
    assert isinstance(refusal, HTTPError)
    return json_response({"error": refusal.error}, refusal.status)


def encode(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return msgspec.json.encode(mend_all(msgspec.to_builtins(value)))


def json_response(value: Any, status: int = 200) -> Response:
    return Response(encode(value), status, media_type="application/json")


class Streamed(StreamingResponse):
    """A response whose pieces are each made in a thread, once the client has taken the last."""

    def __init__(
        self,
        pieces: Generator[bytes, None, None],
        media_type: str,
        headers: dict[str, str] | None = None,
    ) -> None:
        super().__init__(pieces, headers=headers, media_type=media_type)
        self._pieces = pieces

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            # If the client left, Starlette leaves the generator, and its file, to the collector.
            with suppress(ValueError):  # At shutdown its thread may still be running it.
                self._pieces.close()


def library_of(connection: HTTPConnection) -> Library:
    library: Library = connection.app.state.library
    library.start()
    return library


async def find_live_run(request: Request, issue_id: str) -> LiveRun:
    if (live := await library_of(request).find(issue_id)) is None:
        raise HTTPError(404, "Ticket not found")
    return live


def count_parameter(request: Request, name: str, default: int) -> int:
    if not (text := request.query_params.get(name)):
        return default
    if not (text.isdecimal() and len(text) < 19):
        raise bad_parameter(f"{name} must be a whole number, zero or more")
    return int(text)


def choice_parameter(request: Request, name: str, choices: Sequence[T]) -> T | None:
    if not (text := request.query_params.get(name)):
        return None
    if text not in choices:
        raise bad_parameter(f"{name} must be one of {', '.join(choices)}")
    return choices[choices.index(text)]


def text_parameter(request: Request, name: str) -> str:
    if len(text := request.query_params.get(name, "")) > MAX_QUERY_CHARS:
        raise bad_parameter(f"{name} may have {MAX_QUERY_CHARS:,} characters")
    return text
