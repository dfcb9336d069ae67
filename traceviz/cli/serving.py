"""What `view` and `serve` share: their options, the port, the link and a clean end.

The link is printed before the server's code is imported, so that the browser starts meanwhile.
"""

import errno
import gc
import secrets
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from urllib.parse import quote

import click

from traceviz.cli.output import log_to_stderr
from traceviz.errors import TracevizError
from traceviz.sources.source import Source
from traceviz.web.access import is_loopback
from traceviz.web.tokens import LaunchCode, lasting_token

if TYPE_CHECKING:
    from traceviz.fleet.fleet import Fleet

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


def access_for(address: str, port: int, options: ServerOptions) -> tuple[str | None, list[str]]:
    """Return the token to require, if any, and the host names to answer to.

    A link that reaches beyond loopback gets passed around, so its token ends with the server.
    """
    hosts = list(options.allow_host)
    if is_loopback(address):
        return options.token or (lasting_token(port) if options.private else None), hosts
    return options.token or secrets.token_urlsafe(24), [*hosts, options.host, socket.gethostname()]


class _Entrance(NamedTuple):
    """A listening socket, and who may come in by it."""

    listener: socket.socket
    hosts: list[str]
    token: str | None
    launch_code: LaunchCode | None


def run_server(fleet: "Fleet", options: ServerOptions) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    _serve(fleet, _open_entrance(options, ""))


def serve_files(sources: dict[str, Source], options: ServerOptions, fragment: str) -> None:
    """Serve only these runs, by id, and keep their events in memory throughout."""
    entrance = _open_entrance(options, fragment)
    from traceviz.fleet.fleet import Fleet
    from traceviz.live.catalogs import FileCatalog
    from traceviz.live.library import Library

    library = Library(FileCatalog(sources), poll=options.poll)
    with ExitStack() as held:
        for issue_id in sources:
            held.enter_context(library.viewing(issue_id))
        _serve(Fleet(library), entrance)


def serve_trace(
    source: Source, issue_id: str, options: ServerOptions, event_id: str | None = None
) -> None:
    """Serve one run, with a link straight to it, or to one of its events."""
    query = f"?event={quote(event_id, safe='')}" if event_id else ""
    serve_files({issue_id: source}, options, f"#/trace/{quote(issue_id, safe='')}{query}")


def _open_entrance(options: ServerOptions, fragment: str) -> _Entrance:
    """Listen, print the link and start the browser. Requests wait until `_serve` takes them."""
    listener = _listen(options.host, options.port)
    address, port = listener.getsockname()[:2]
    token, hosts = access_for(address, port, options)
    shown = _EVERY_ADDRESS.get(address, address)
    root = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}/"
    launch_code = LaunchCode() if token and not options.no_open else None

    def link_with(secret: str | None) -> str:
        return root + (f"?token={secret}" if secret else "") + fragment

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    print(link_with(token), flush=True)
    if not options.no_open:
        import webbrowser

        link = link_with(launch_code.text if launch_code else None)
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    gc.disable()  # The imports that follow leave no garbage.
    return _Entrance(listener, hosts, token, launch_code)


def _serve(fleet: "Fleet", entrance: _Entrance) -> None:
    from traceviz.web.app import app_for
    from traceviz.web.server import serve_app

    log_to_stderr()
    app = app_for(fleet, entrance.hosts, entrance.token, entrance.launch_code)
    gc.freeze()
    gc.enable()
    serve_app(app, entrance.listener)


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
