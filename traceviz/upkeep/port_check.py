"""Whether `serve` could have its port. Nothing but that port on loopback is ever asked."""

import errno
import json
import socket
from contextlib import closing
from http.client import HTTPConnection, HTTPException

from traceviz.quantities import BadQuantity
from traceviz.upkeep.checks import Result, count_in

_LOOPBACK = "127.0.0.1"
_PATIENCE_S = 10
_ANSWER_BYTES = 1024


def port_in(text: str) -> int:
    if (port := count_in(text)) > 65_535:
        raise BadQuantity(f"{port} is not a port; the highest is 65535")
    return port


def availability(port: int) -> Result:
    advice = "Give `serve` and `doctor` another --port."
    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            return Result("warn", f"cannot listen on {port}: {error.strerror}", advice)
        if not _is_healthy(port):
            return Result("warn", f"{port} is taken, and does not answer as traceviz", advice)
        return Result("ok", f"{port} is taken, and /health answers ok")
    return Result("ok", f"{port} is free")


def _is_healthy(port: int) -> bool:
    # Unlike urllib, this uses no proxy and follows no redirect.
    try:
        with closing(HTTPConnection(_LOOPBACK, port, timeout=_PATIENCE_S)) as connection:
            connection.request("GET", "/health")
            answer = connection.getresponse()
            body = json.loads(answer.read(_ANSWER_BYTES))
    except (OSError, HTTPException, ValueError, RecursionError):
        return False
    return answer.status == 200 and isinstance(body, dict) and body.get("status") == "ok"
