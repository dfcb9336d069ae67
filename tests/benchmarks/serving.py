"""A server that is showing the 100 MB trace: how soon an append arrives, and a search."""

import json
import random
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import httpx2
from websockets.sync.client import connect

from tests.benchmarks.harness import Result, baseline, generated_trace
from tests.support.lines import append, call
from tests.support.processes import Server

ISSUE = "BENCH-1"
APPENDS = 21
SEARCHES = 5
QUERIES = {"a rare text": "test_77.py", "a common word": "Backoff", "Chinese": "日本語 parser"}


def measure():
    source, _ = generated_trace(100)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(shutil.copy(source, folder))
        for options, target_ms in (([], 150), (["--poll"], 600)):
            with _viewed(path, options) as (_, socket):
                delay_ms = 1000 * median(_append_delay(path, socket) for _ in range(APPENDS))
            work = f"Append to a viewed 100 MB trace{''.join(f', `{each}`' for each in options)}"
            yield Result(work, f"{delay_ms:.0f} ms", f"{target_ms} ms", delay_ms <= target_ms)
    with _viewed(source, []) as (server, _):
        for name, query in QUERIES.items():
            rounds = [(*_search(server, query), baseline(source)) for _ in range(SEARCHES)]
            first_ms = 1000 * median(first for first, _, _ in rounds)
            ratio = median(whole / floor for _, whole, floor in rounds)
            measured = f"first hits {first_ms:.0f} ms, all {ratio:.2f}× baseline"
            met = first_ms <= 300 and ratio <= 2
            yield Result(f"Search of 100 MB for {name}", measured, "300 ms, 2×", met)


@contextmanager
def _viewed(path, options):
    server = Server(path, *options)
    try:
        with connect(f"{server.socket_url}?client=page", proxy=None, max_size=None) as socket:
            socket.send(json.dumps({"type": "watch", "issueId": ISSUE, "diagnosis": True}))
            while not json.loads(socket.recv())["about"]["loaded"]:
                pass
            yield server, socket
    finally:
        server.stop()


def _append_delay(path, socket):
    time.sleep(random.uniform(0.05, 0.55))  # Out of step with the polling.
    name = f"tool-{time.monotonic_ns()}"
    started = time.perf_counter()
    append(path, [call(name, name=name)], ISSUE)
    while name not in socket.recv(timeout=10):
        pass
    return time.perf_counter() - started


def _search(server, query):
    """Seconds until the first hit, and until the end."""
    with httpx2.Client(trust_env=False) as client:
        parameters = {"trace": ISSUE, "q": query}
        started = time.perf_counter()
        with client.stream("GET", f"{server.url}/page/search", params=parameters) as answer:
            times = [
                time.perf_counter() for line in answer.iter_lines() if json.loads(line)["hits"]
            ]
        return times[0] - started, time.perf_counter() - started
