"""`traceviz export` to a page, as a whole process; the page's size; and opening it in Chromium."""

import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from tests.benchmarks.harness import (
    TRACEVIZ,
    Result,
    baseline,
    generated_trace,
    generated_transcript,
    real_transcript,
    run_with_workers,
)
from tests.benchmarks.opening import BROWSER_START_S
from tests.benchmarks.reading import LINEAR_SLACK
from tests.browser.chromium import LAPTOP, MISSING, find_chromium, launch
from tests.support.corpus import CORPUS_RUN_NAMES
from tests.support.places import CORPUS
from traceviz.run import Run

ROUNDS = 3
SMALL_S, SMALL_OPENS_S = 5, 1
LARGE_MIB, LARGE_OPENS_S = 300, 3
TRANSCRIPT_RATIO, TRANSCRIPT_PAGE_MB = 25, 15
MAX_SHARE = 2 / 3


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, large, real = (folder / f"{each}.html" for each in ("small", "large", "real"))

        source, _ = generated_trace(10)
        small_s = median(_export(source, small).seconds for _ in range(ROUNDS))
        measured = f"{small_s:.1f} s, {_size(small, source)}"
        yield Result("`export` to a page, 10 MB", measured, f"{SMALL_S} s", small_s <= SMALL_S)

        longest_s = 10 * small_s * LINEAR_SLACK
        yield _large("100 MB", generated_trace(100)[0], large, longest_s)
        yield from _transcript("generated", generated_transcript(100)[0], real)
        if source := real_transcript():
            yield from _transcript("real", source, real)
        yield _real_sizes(folder / "page.html")

        if not find_chromium():
            yield Result("An exported page", MISSING, "opens", False)
            return
        with sync_playwright() as playwright:
            browser = launch(playwright)
            yield _first_rows(browser, "10 MB", small, SMALL_OPENS_S)
            yield _first_rows(browser, "100 MB", large, LARGE_OPENS_S)
            yield _first_rows(browser, "100 MB Claude Code transcript", real, LARGE_OPENS_S)
            browser.close()


def _export(source, page):
    page.unlink(missing_ok=True)
    return run_with_workers([TRACEVIZ, "export", source, "-o", page])


def _size(page, source):
    size = page.stat().st_size
    return f"a {size / 1e6:.1f} MB page ({size / source.stat().st_size:.0%})"


def _large(name, source, page, longest_s):
    done = _export(source, page)
    measured = f"{done.seconds:.1f} s, {done.peak_mib:.0f} MiB, {_size(page, source)}"
    met = done.seconds <= longest_s and done.peak_mib <= LARGE_MIB
    return Result(f"`export` to a page, {name}", measured, f"linear, {LARGE_MIB} MiB", met)


def _transcript(origin, source, page):
    done = _export(source, page)
    ratio = done.seconds / median(baseline(source) for _ in range(ROUNDS))
    work = f"`export` to a page, 100 MB {origin} transcript"
    measured = f"{ratio:.0f}× ({done.seconds:.1f} s)"
    yield Result(work, measured, f"{TRANSCRIPT_RATIO}×", ratio <= TRANSCRIPT_RATIO)
    measured = f"{done.peak_mib:.0f} MiB in all, {_size(page, source)}"
    met = done.peak_mib <= LARGE_MIB and page.stat().st_size <= TRANSCRIPT_PAGE_MB * 1e6
    target = f"{LARGE_MIB} MiB, {TRANSCRIPT_PAGE_MB} MB"
    yield Result("Its memory and its page", measured, target, met)


def _real_sizes(page):
    """Every page carries the viewer, so a small transcript's is larger than its source."""
    work, target = "Pages against their sources", "under two thirds in all"
    if not CORPUS.is_dir():
        return Result(work, "the corpus, ../shared/corpus, is absent", target, None)
    sizes = []
    for name in CORPUS_RUN_NAMES:
        if name.startswith(("claude-code/", "codex/")):
            _export(CORPUS / name, page)
            sizes.append((Run.open(CORPUS / name).size, page.stat().st_size))
    sources, pages = map(sum, zip(*sizes, strict=True))
    largest, its_page = max(sizes)
    measured = (
        f"{pages / sources:.0%} in all; {its_page / largest:.0%} for the largest, of "
        f"{largest / 1e3:,.0f} kB; no page under {min(size for _, size in sizes) / 1e3:.0f} kB"
    )
    work += f", {len(sizes)} real transcripts"
    return Result(work, measured, target, pages / sources < MAX_SHARE)


def _first_rows(browser, name, path, target_s):
    times = []
    for _ in range(ROUNDS):
        with browser.new_page(viewport=LAPTOP) as page:
            time.sleep(BROWSER_START_S)
            started = time.perf_counter()
            page.goto(path.as_uri(), wait_until="commit")
            page.wait_for_function("() => document.querySelector('.line .head')")
            times.append(time.perf_counter() - started)
    seconds = median(times)
    work = f"From opening an exported page to its first rows, {name}"
    return Result(work, f"{seconds:.2f} s", f"{target_s} s", seconds <= target_s)
