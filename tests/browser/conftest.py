"""One browser, tab and server for the session. Each test loads the page afresh, and is watched."""

import itertools
import os
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import LAPTOP, LIGHTEST_FIRST, MISSING, find_chromium, launch
from tests.browser.viewer import Viewer
from tests.support.homes import private_environment
from tests.support.lines import encode
from tests.support.processes import PATIENCE_S, Server
from traceviz.export.options import no_progress
from traceviz.export.page.document import write_page
from traceviz.run import Run

REPORT_VIOLATIONS = """document.addEventListener("securitypolicyviolation", (event) =>
  console.error(`Content Security Policy: ${event.violatedDirective} ${event.blockedURI}`))"""
# These ask nothing of an exported page's data that the others do not, so once is enough.
SAME_FROM_ANY_SOURCE = {"test_accessibility", "test_keyboard", "test_loops", "test_scrolling"}
_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """An environment for the processes that outlive a test's own private home."""
    return private_environment(tmp_path_factory.mktemp("browser-home"))


@pytest.fixture(scope="session")
def browser(home):
    if not find_chromium(LIGHTEST_FIRST):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(MISSING)
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        browser = launch(playwright, LIGHTEST_FIRST, env=home)
        yield browser
        browser.close()


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Browser tests go last: Playwright's event loop would break `asyncio.run` in others."""
    items.sort(key=lambda item: "browser" in getattr(item, "fixturenames", ()))


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("traces")


@pytest.fixture(scope="session")
def server(browser, folder, home):
    server = Server("serve", folder, env=home)
    yield server
    server.stop()
    assert "Traceback" not in server.stderr


@pytest.fixture(scope="session")
def tab(browser):
    """Starting a tab's process takes longer than most tests, and the page stores nothing."""
    context = browser.new_context(timezone_id="UTC")
    context.set_default_timeout(PATIENCE_S * 1000)
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    context.add_init_script(REPORT_VIOLATIONS)
    return context.new_page()


@pytest.fixture
def visit(tab):
    """Opens an address. A page error, a breach of the policy or an outside request fails."""
    faults, listeners = [], {}

    def visit(address, viewport=LAPTOP, color_scheme="light"):
        assert not listeners, "a test visits once, and goes on from there"
        listeners.update(_listeners(urlsplit(address).netloc, faults))
        for event, listener in listeners.items():
            tab.on(event, listener)
        tab.set_viewport_size(viewport)
        tab.emulate_media(color_scheme=color_scheme)
        tab.goto(address)
        return Viewer(tab)

    yield visit
    tab.goto("about:blank")
    tab.unroute_all(behavior="ignoreErrors")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


def _listeners(host, faults):
    def check(request):
        target = urlsplit(request.url)
        if target.scheme not in ("data", "blob") and target.netloc != host:
            faults.append(f"a request to {request.url}")

    def read(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    return {
        "request": check,
        "websocket": check,
        "console": read,
        "pageerror": lambda error: faults.append(error.stack or error.message),
        "dialog": lambda dialog: (faults.append("a script ran"), dialog.dismiss()),
    }


@pytest.fixture
def serve_trace(server, folder, visit):
    """Opens updates, bytes or a file from the server. The viewer's `path` is the served file."""

    def serve_trace(trace, view="", issue=None, **options):
        issue = issue or f"T-{next(_numbers)}"
        path = folder / quote(issue, safe="!*'()") / "trace.jsonl"
        path.parent.mkdir()
        path.write_bytes(_bytes_of(trace, issue))
        address = f"{server.url}/#/trace/{quote(issue, safe='')}{view and '?'}{view}"
        viewer = visit(address, **options)
        viewer.path = path
        return viewer.loaded()

    return serve_trace


@pytest.fixture
def embed_trace(tmp_path, visit):
    """Like `serve_trace`, but from an exported page on disk. Nothing in it is redacted."""

    def embed_trace(trace, view="", issue="T-1", **options):
        path, page = tmp_path / "trace.jsonl", tmp_path / "page.html"
        path.write_bytes(_bytes_of(trace, issue))
        with page.open("wb") as out:
            write_page(Run.open(path), out, no_progress)
        viewer = visit(f"{page.as_uri()}{view and '#?'}{view}", **options)
        viewer.path = path
        return viewer.loaded()

    return embed_trace


def pytest_generate_tests(metafunc):
    if "open_trace" in metafunc.fixturenames:
        only_served = metafunc.definition.path.stem in SAME_FROM_ANY_SOURCE
        ways = ["served"] if only_served else ["served", "exported"]
        metafunc.parametrize("open_trace", ways, indirect=True)


@pytest.fixture
def open_trace(request, browser):
    """For tests that hold wherever the page gets its data. They never touch the file."""
    return request.getfixturevalue("serve_trace" if request.param == "served" else "embed_trace")


def _bytes_of(trace, issue):
    if isinstance(trace, Path):
        return trace.read_bytes()
    return trace if isinstance(trace, bytes) else encode(trace, issue)
