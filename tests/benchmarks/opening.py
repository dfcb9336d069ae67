"""The time from starting a server to a page that shows something, with the browser open."""

import time
from contextlib import contextmanager

from tests.browser.chromium import LAPTOP
from tests.support.processes import Server

# The browser is to be open already, and a new window keeps the processors busy for a moment.
BROWSER_START_S = 1


@contextmanager
def opened(browser, arguments, environment, wanted, command=None):
    """Gives the page once it has `wanted`, its server, and the seconds since the command began."""
    with browser.new_page(viewport=LAPTOP) as page:
        time.sleep(BROWSER_START_S)
        started = time.perf_counter()
        server = Server(*arguments, command=command, env=environment)
        try:
            page.goto(server.link, wait_until="commit")
            # This looks at every frame; `wait_for_selector` looks only twice a second.
            page.wait_for_function("(wanted) => document.querySelector(wanted)", arg=wanted)
            yield page, server, time.perf_counter() - started
        finally:
            server.stop()
