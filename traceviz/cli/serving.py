"""What `view` and `serve` share: their options, the port, the link and a clean end."""

import errno
import secrets
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote

import click
import uvicorn

from traceviz.cli.output import log_to_stderr
from traceviz.errors import TracevizError
from traceviz.fleet.fleet import Fleet
from traceviz.live.catalogs import FileCatalog
from traceviz.live.library import Library
from traceviz.render.fragments import warm_up
from traceviz.sources.source import Source
from traceviz.web.access import is_loopback
from traceviz.web.app import app_for
from traceviz.web.socket import MAX_MESSAGE_BYTES
from traceviz.web.tokens import LaunchCode, lasting_token

F = TypeVar("F", bound=Callable[..., Any])

DEFAULT_PORT = 4040
_PORTS_TRIED = 100
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass
class ServerOptions:
    """The values of `server_options`."""

    host: str
    port: int | None
    no_open: bool
    poll: bool
    allow_host: tuple[str, ...]
    token: str | None
    # Whether it shows runs that the user did not name, which others on this machine must not see.
    private: bool = False


def server_options(command: F) -> F:
    options = [
        click.option(
            "--host",
            default="127.0.0.1",
            help="Address to listen on. Beyond loopback, the link carries an access token.",
            show_default=True,
        ),
        click.option(
            "--port",
            type=click.IntRange(0, 65535),
            metavar="PORT",
            help=f"Port; 0 picks one.  [default: {DEFAULT_PORT}, or the next that is free]",
        ),
        click.option("--no-open", is_flag=True, help="Do not open the browser."),
        click.option("--poll", is_flag=True, help="Only poll for changes, for a network folder."),
        click.option(
            "--allow-host",
            multiple=True,
            metavar="NAME",
            help="Also answer to this host name, as behind a reverse proxy. Repeatable.",
        ),
        click.option(
            "--token",
            envvar="TRACEVIZ_TOKEN",
            show_envvar=True,
            callback=_checked_token,
            help="Require this access token, even on loopback.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _checked_token(_: click.Context, __: click.Parameter, token: str | None) -> str | None:
    if token and not all(char.isascii() and (char.isalnum() or char in "-._~") for char in token):
        raise click.BadParameter("use only letters, digits and - . _ ~")
    return token


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, on_listening: Callable[[], None]) -> None:
        super().__init__(config)
        self._on_listening = on_listening

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_listening()


def access_for(address: str, port: int, options: ServerOptions) -> tuple[str | None, list[str]]:
    """Return the token to require, if any, and the host names to answer to.

    A link that reaches beyond loopback gets passed around, so its token ends with the server.
    """
    hosts = list(options.allow_host)
    if is_loopback(address):
        return options.token or (lasting_token(port) if options.private else None), hosts
    return options.token or secrets.token_urlsafe(24), [*hosts, options.host, socket.gethostname()]


def run_server(fleet: Fleet, options: ServerOptions, fragment: str = "") -> None:
    """Serve until Ctrl-C or SIGTERM."""
    listener = _listen(options.host, options.port)
    address, port = listener.getsockname()[:2]
    token, hosts = access_for(address, port, options)
    shown = _EVERY_ADDRESS.get(address, address)
    root = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}/"
    launch_code = LaunchCode() if token and not options.no_open else None

    def link_with(secret: str | None) -> str:
        return root + (f"?token={secret}" if secret else "") + fragment

    def on_listening() -> None:
        print(link_with(token), flush=True)
        threading.Thread(target=warm_up, daemon=True).start()
        if not options.no_open:
            link = link_with(launch_code.text if launch_code else None)
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    log_to_stderr()
    config = uvicorn.Config(
        app_for(fleet, hosts, token, launch_code),
        workers=1,  # Or it reads WEB_CONCURRENCY, which is meant for other servers.
        log_level="error",
        access_log=False,
        server_header=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    # Once it has shut down, uvicorn raises the signal again; being asked to stop is no failure.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    _Server(config, on_listening).run([listener])


def serve_files(sources: dict[str, Source], options: ServerOptions, fragment: str) -> None:
    """Serve only these runs, by id, and keep their events in memory throughout."""
    library = Library(FileCatalog(sources), poll=options.poll)
    with ExitStack() as held:
        for issue_id in sources:
            held.enter_context(library.viewing(issue_id))
        run_server(Fleet(library), options, fragment)


def serve_trace(
    source: Source, issue_id: str, options: ServerOptions, event_id: str | None = None
) -> None:
    """Serve one run, with a link straight to it, or to one of its events."""
    query = f"?event={quote(event_id, safe='')}" if event_id else ""
    serve_files({issue_id: source}, options, f"#/trace/{quote(issue_id, safe='')}{query}")


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    ports = range(DEFAULT_PORT, DEFAULT_PORT + _PORTS_TRIED) if port is None else [port]
    for candidate in ports:
        try:
            listener = socket.create_server((host.strip("[]"), candidate), family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise TracevizError(f"cannot listen on {host}: {error.strerror}") from None
        else:
            # Accepted sockets inherit this; without it a small answer can wait 40 ms.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise TracevizError(f"port {ports[0]} is in use; choose another, or --port 0 for any")
