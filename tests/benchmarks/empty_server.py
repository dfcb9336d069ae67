"""A server with the same libraries as ours and a page of one row: the floor for the first rows."""

import socket

import jinja2
import markdown_it
import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route


async def page(_):
    row = markdown_it.MarkdownIt().render(msgspec.json.decode(b'"A row"'))
    return HTMLResponse(jinja2.Template('<div class="head">{{ row }}</div>').render(row=row))


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
    app = Starlette(routes=[Route("/", page)])
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
