"""The page in Chromium: time to the first rows, elements in the page, jumping and opening."""

import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from tests.benchmarks.harness import Result, generated_trace
from tests.benchmarks.opening import opened
from tests.browser.chromium import LAPTOP, MISSING, find_chromium, launch
from tests.support.homes import private_environment

SIZES = {1: "1 MB", 100: "100 MB", 1000: "1 GB"}
ROUNDS = 7
FIRST_ROWS_S = 0.8
MAX_ELEMENTS = 5000
RESPONSE_MS = 100
INDEXING_MS = 600_000
# After a jump, the rows beyond the edges of the screen come within this time.
MARGINS_MS = 300
# Out of order, so that no jump lands among rows that are already fetched.
PLACES = (0.5, 0.1, 0.9, 0.3, 0.7, 0.02, 0.98, 0.4, 0.8, 0.2, 0.6)

# The rows beyond the edges of the screen have been added too.
SETTLED = """() =>
  document.querySelectorAll(".item").length > 40 && !document.querySelector(".loading")"""
# Milliseconds from the next input, or change of address, to the frame that shows its result.
STOPWATCH = """([trigger, wanted]) => {
  window.stopwatch = new Promise((resolve) => {
    const begin = ({ timeStamp }) => {
      const isDone = () => document.querySelector(wanted) && !document.querySelector(".loading");
      const check = () => isDone()
        ? setTimeout(() => resolve(performance.now() - timeStamp))
        : requestAnimationFrame(check);
      requestAnimationFrame(check);
    };
    addEventListener(trigger, begin, { once: true, capture: true });
  });
}"""


def measure():
    if not find_chromium():
        yield Result("The page", MISSING, "runs", False)
        return
    with sync_playwright() as playwright:
        browser = launch(playwright)
        yield _floor(browser)
        for megabytes in SIZES:
            yield _first_rows(browser, megabytes)
        path, _ = generated_trace(1000)
        with _viewing(browser, path) as (page, server, _):
            yield _responsiveness(page, server)
            page.locator("[data-part=progress]").wait_for(state="hidden", timeout=INDEXING_MS)
            events = server.get(f"/api/v1/tickets/{path.parent.name}/stats").json()["totalEvents"]
            findings = page.locator(".findings:not([aria-busy]) > summary")
            findings.wait_for(timeout=INDEXING_MS)
            yield _elements(page, "conversation", events)
            page.get_by_role("button", name="Log", exact=True).click()
            yield _elements(page, "log", events)
            yield from _responses(page, server, events)
        browser.close()


@contextmanager
def _viewing(browser, path):
    """Gives the page once it shows rows, its server, and the seconds since the command began."""
    with tempfile.TemporaryDirectory() as home:
        private = private_environment(Path(home))
        with opened(browser, [path], private, ".line .head") as viewed:
            yield viewed


def _floor(browser):
    times, command = [], [sys.executable, str(Path(__file__).with_name("empty_server.py"))]
    for _ in range(ROUNDS):
        with opened(browser, [], os.environ, ".head", command) as (_, _, seconds):
            times.append(seconds)
    return Result("An empty server's first row", f"{median(times):.2f} s", "none", None)


def _first_rows(browser, megabytes):
    path, _ = generated_trace(megabytes)
    times = []
    for _ in range(ROUNDS):
        with _viewing(browser, path) as (_, _, seconds):
            times.append(seconds)
    work = f"From starting the command to the first rows, {SIZES[megabytes]}"
    seconds = median(times)
    return Result(work, f"{seconds:.2f} s", f"{FIRST_ROWS_S} s", seconds <= FIRST_ROWS_S)


def _responsiveness(page, server):
    times = []
    while page.locator("[data-part=progress]").is_visible() or not times:
        started = time.perf_counter()
        server.get("/health").raise_for_status()
        times.append(1000 * (time.perf_counter() - started))
        time.sleep(0.2)
    return _timed("The server's answer while it indexes 1 GB", times)


def _elements(page, view, events):
    bar = page.get_by_role("scrollbar").bounding_box()
    counts = []
    page.mouse.move(bar["x"] + 5, bar["y"] + 5)
    page.mouse.down()
    for place in (0, *PLACES, 1):
        page.mouse.move(bar["x"] + 5, bar["y"] + place * bar["height"])
        page.wait_for_function(SETTLED)
        page.wait_for_timeout(MARGINS_MS)
        page.wait_for_function(SETTLED)
        counts.append(page.evaluate("document.querySelectorAll('*').length"))
    page.mouse.up()
    last = page.locator(".item").last
    # A conversation ends in the reply, and leaves out the row after it that ends the turn.
    is_last = int(last.get_attribute("data-id")) >= events - (1 if view == "log" else 2)
    reached = is_last and last.bounding_box()["y"] < LAPTOP["height"]
    return Result(
        f"Elements in the {view}, at {len(counts)} positions of 1 GB",
        f"at most {max(counts):,}; last event {'reached' if reached else 'NOT REACHED'}",
        f"under {MAX_ELEMENTS:,}",
        reached and max(counts) < MAX_ELEMENTS,
    )


def _responses(page, server, events):
    strip = page.locator(".strip").bounding_box()
    links, clicks, errors, openings = [], [], [], []
    for place in PLACES:
        event = int(place * events)
        with _stopwatch(page, links, "popstate", f'.selected[data-id="{event}"] .head'):
            address = f"{server.link}?tab=log&event={event}"
            page.evaluate("address => { location = address }", address)
    for place in PLACES:
        with _stopwatch(page, clicks, "pointerup", ".selected .head"):
            page.mouse.click(strip["x"] + (place + 0.01) * strip["width"], strip["y"] + 20)
        with _stopwatch(page, errors, "keydown", ".selected .footer"):
            page.keyboard.press("e")
        call = page.locator('.selected ~ [data-kind="tool_call"]:not(.open) .head').first
        with _stopwatch(page, openings, "click", ".selected .footer"):
            call.click()
    yield _timed("Jump to an event of 1 GB by its link", links)
    yield _timed("Jump by a click on the strip, 1 GB", clicks)
    yield _timed("Jump to the next error and open it, 1 GB", errors)
    yield _timed("Open a row, 1 GB", openings)


@contextmanager
def _stopwatch(page, times, trigger, wanted):
    page.wait_for_function(SETTLED)
    page.evaluate(STOPWATCH, [trigger, wanted])
    yield
    times.append(page.evaluate("window.stopwatch"))


def _timed(work, times_ms):
    measured = f"{median(times_ms):.0f} ms median, {max(times_ms):.0f} ms at worst"
    return Result(work, measured, f"{RESPONSE_MS} ms median", median(times_ms) <= RESPONSE_MS)
