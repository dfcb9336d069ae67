"""The ASGI application. No route changes anything."""

import asyncio
import os
from collections.abc import Iterable

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import WebSocketRoute

from traceviz.capture.paths import resolve_trace_dir
from traceviz.fleet.fleet import Fleet
from traceviz.fleet.rows import SILENT_AFTER_S
from traceviz.live.catalogs import FolderCatalog
from traceviz.live.library import Library
from traceviz.web import export, history, lorenz, overview, page
from traceviz.web.access import AccessChecks
from traceviz.web.broadcast import Broadcast
from traceviz.web.responses import HTTPError, error_response
from traceviz.web.served_history import ServedHistory
from traceviz.web.socket import socket_route
from traceviz.web.tokens import LaunchCode
from traceviz.web.warm_up import WarmUp


def create_app(
    trace_dir: str | os.PathLike[str] | None = None,
    *,
    allow_hosts: Iterable[str] = (),
    token: str | None = None,
    poll: bool = False,
    silent_after_s: float = SILENT_AFTER_S,
) -> Starlette:
    """Return the viewer for a folder of traces, which need not exist yet. It mounts anywhere.

    Only loopback names and `allow_hosts` are answered. With a `token`, every request must carry
    it. `poll` does without the operating system's notifications, for a network folder. An open
    turn with no line for `silent_after_s` needs attention.
    """
    library = Library(FolderCatalog(resolve_trace_dir(trace_dir)), poll=poll)
    return app_for(Fleet(library, silent_after_s), allow_hosts, token)


def app_for(
    fleet: Fleet,
    allow_hosts: Iterable[str],
    token: str | None,
    launch_code: LaunchCode | None = None,
) -> Starlette:
    hosts = [allow_hosts] if isinstance(allow_hosts, str) else list(allow_hosts)
    app = Starlette(
        routes=[
            *page.ROUTES,
            *export.ROUTES,
            *lorenz.ROUTES,
            *overview.ROUTES,
            *history.ROUTES,
            WebSocketRoute("/ws", socket_route),
        ],
        middleware=[Middleware(AccessChecks, hosts, token or None, launch_code)],
        exception_handlers={HTTPError: error_response},
        lifespan=lambda _: fleet.library.running(),
    )
    app.router.redirect_slashes = False  # Behind a proxy, it would not know where to point.
    app.state.library, app.state.fleet = fleet.library, fleet
    app.state.broadcast = Broadcast(fleet)
    app.state.history = ServedHistory(fleet.library)
    app.state.warm_up = WarmUp(fleet.library)
    app.state.exporting = asyncio.Lock()
    return app
