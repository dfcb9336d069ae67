"""A server over 5,000 traces: its first rows, a restart, its idling; and `status --line`."""

import json
import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.benchmarks.generated_trace import write_trace
from tests.benchmarks.harness import INPUTS, TRACEVIZ, Result, run, usage_of
from tests.benchmarks.opening import opened
from tests.benchmarks.starting import against_nothing
from tests.browser.chromium import launch
from tests.support.homes import private_environment
from tests.support.processes import Server, eventually

TRACES, TOTAL_MB, KINDS = 5000, 2000, 10
IDLE_S = 20


def measure():
    folder = _traces()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as cache:
        browser = launch(playwright)
        environment = private_environment(Path(cache))
        with _serving(folder, browser, environment) as (server, first_s):
            whole_s = first_s + _until_read(server)
            measured = f"{first_s:.2f} s; all read in {whole_s:.0f} s"
            yield Result(
                "Overview's first rows, 5,000 traces of 2 GB", measured, "2 s", first_s <= 2
            )
            yield _idle(server)
        with _serving(folder, browser, environment) as (server, first_s):
            _until_read(server)
            read_mb = usage_of(server.process.pid).read_bytes / 1e6
            measured = f"{first_s:.2f} s, {read_mb:.0f} MB read, with its code and index"
            met = first_s <= 2 and read_mb < TOTAL_MB / 20
            yield Result("The same after a restart", measured, "2 s, no trace read again", met)
    yield _line()


def _traces():
    """The generator's runs under many ids. The newest has the highest number."""
    folder = INPUTS / "fleet"
    if not (folder / f"RUN-{TRACES - 1}").exists():
        kinds = []
        for seed in range(KINDS):
            path = INPUTS / "kind.jsonl"
            write_trace(path, TOTAL_MB / TRACES, seed)
            kinds.append(path.read_bytes())
        for number in range(TRACES):
            path = folder / f"RUN-{number}" / "trace.jsonl"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(kinds[number % KINDS].replace(b"BENCH-1", b"RUN-%d" % number))
            os.utime(path, (0, 1_700_000_000 + number))
    return folder


@contextmanager
def _serving(folder, browser, environment):
    """With the seconds from the command until the page shows the newest trace's figures."""
    newest = f"tr[data-id='RUN-{TRACES - 1}'][data-status=completed]"
    with opened(browser, ["serve", folder], environment, newest) as (page, server, first_s):
        page.close()
        yield server, first_s


def _until_read(server):
    started = time.perf_counter()
    while (totals := server.get("/api/v1/overview").json()["totals"])["reading"]:
        time.sleep(2)
    assert totals["completed"] == TRACES
    return time.perf_counter() - started


def _idle(server):
    time.sleep(3)
    before = usage_of(server.process.pid)
    time.sleep(IDLE_S)
    after = usage_of(server.process.pid)
    share = (after.cpu_seconds - before.cpu_seconds) / IDLE_S
    measured = f"{share:.1%} of a core, {after.resident_mib:.0f} MiB"
    met = share <= 0.02 and after.resident_mib <= 200
    return Result("Idle over 5,000 traces", measured, "2%, 200 MiB", met)


def _line():
    with tempfile.TemporaryDirectory() as folder:
        state = Path(folder) / "state.json"
        server = Server("serve", folder, "--state-file", state)
        try:
            eventually(lambda: "counts" in json.loads(state.read_bytes()))
            command = [TRACEVIZ, "status", "--line", "--state-file", state]
            assert run(command).stdout == b"traceviz: 0 running\n"
            return against_nothing("`status --line`", command, 8)
        finally:
            server.stop()
