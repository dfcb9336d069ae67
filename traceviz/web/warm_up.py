"""Gets the renderer ready at moments when no page is waiting for the server."""

import asyncio

from traceviz.live.library import Library
from traceviz.render.highlighting import highlight
from traceviz.render.templates import render_template

# Time for a page whose script has started to get its first rows.
_FIRST_ROWS_S = 0.3


class WarmUp:
    """Compiles what the first rows need while the first page starts, and the rest after them."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._task: asyncio.Task[None] | None = None

    def page_is_starting(self) -> None:
        self._task = self._task or asyncio.create_task(self._run())

    async def _run(self) -> None:
        for template in ("row.html", "body.html"):
            await asyncio.to_thread(render_template, template)
        await asyncio.sleep(_FIRST_ROWS_S)
        await self._library.throttle.wait_for_clients()
        await asyncio.to_thread(_load_the_rest)


def _load_the_rest() -> None:
    render_template("diagnosis.html")
    for language in ("json", "bash", "file.py"):
        highlight("", language)
