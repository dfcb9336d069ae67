"""Runs an application on a socket that is already listening, until Ctrl-C or SIGTERM."""

import signal
import socket

import uvicorn
from starlette.types import ASGIApp

from traceviz.web.socket import MAX_MESSAGE_BYTES


def serve_app(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        workers=1,  # Or it reads WEB_CONCURRENCY, which is meant for other servers.
        log_level="error",
        access_log=False,
        server_header=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    # Once it has shut down, uvicorn raises the signal again; being asked to stop is no failure.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    server.run([listener])
