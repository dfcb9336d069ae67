"""100 agents at 20 lines a second each, under 20 open pages: half overviews, half traces.

The pages are socket clients that ask what a page asks, since 20 browsers would take both cores.
Every fifth line starts a call, which counts as seen when a page gets it or a later one.
"""

import asyncio
import json
import re
import tempfile
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import quantiles

from websockets.asyncio.client import connect

from tests.benchmarks.harness import Result, usage_of
from tests.support.lines import append, call, prompt, result, say
from tests.support.processes import Server

AGENTS, LINES_A_SECOND, PAGES, SECONDS = 100, 20, 20, 60
# Enough calls beforehand that everything which the server bounds is already full.
HISTORY = 1200
# A result goes with the next call, so that the overview always names one.
_BY_TICK = [slice(0, 1), slice(1, 2), slice(2, 3), slice(0), slice(3, 5)]
STEP = re.compile(r"step-(\d+)-(\d+)")


def measure():
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"A-{agent}" / "trace.jsonl" for agent in range(AGENTS)]
        for agent, path in enumerate(paths):
            past = [line for step in range(HISTORY) for line in _lines(agent, step)]
            append(
                path, [prompt(), *past], path.parent.name, datetime.now(UTC) - timedelta(hours=2)
            )
        server = Server("serve", folder)
        try:
            while server.get("/api/v1/overview").json()["totals"]["reading"]:
                time.sleep(1)
            delays, lost, grown_mib = asyncio.run(_play(server, paths))
        finally:
            server.stop()
    slow_ms = {kind: 1000 * quantiles(each, n=20)[-1] for kind, each in delays.items()}
    measured = (
        f"95% within {slow_ms['list']:.0f} ms on the overview and {slow_ms['watch']:.0f} ms on a "
        f"trace, {lost} lost, {grown_mib:+.1f} MiB in the last {SECONDS // 2} s"
    )
    met = max(slow_ms.values()) <= 500 and lost == 0 and grown_mib <= 5
    yield Result("100 agents, 20 pages", measured, "500 ms, none lost, memory flat", met)


def _lines(agent, step):
    name, status = f"step-{agent}-{step}", "completed" if step % 10 else "failed"
    before = result(f"step-{agent}-{step - 1}", f"output {'abcdefg'[step % 7]}\n" * 20, status)
    return [say("Now "), say("the next "), say("step."), before, call(name, name)]


async def _play(server, paths):
    written, delays, seen = {}, defaultdict(list), []
    requests = [{"type": "list"}] * (PAGES // 2) + [
        {"type": "watch", "issueId": f"A-{agent}", "diagnosis": True} for agent in range(PAGES // 2)
    ]
    pages = [asyncio.create_task(_page(server, it, written, delays, seen)) for it in requests]
    await asyncio.sleep(5)
    started, ticks = time.perf_counter(), SECONDS * LINES_A_SECOND
    for tick in range(ticks):
        await asyncio.sleep(started + tick / LINES_A_SECOND - time.perf_counter())
        if tick == ticks // 2:
            halfway_mib = usage_of(server.process.pid).resident_mib
        step, place = HISTORY + tick // 5, tick % 5
        for agent, path in enumerate(paths):
            written[agent, step] = time.perf_counter()
            append(path, _lines(agent, step)[_BY_TICK[place]], path.parent.name)
    grown_mib = usage_of(server.process.pid).resident_mib - halfway_mib
    await asyncio.sleep(3)
    for page in pages:
        page.cancel()
    assert all(seen)
    lost = sum(step - last for page in seen for last in page.values())
    lost += sum(HISTORY + ticks // 5 + 1 - _calls(server, path) for path in paths)
    return delays, lost, grown_mib


def _calls(server, path):
    return server.get(f"/api/v1/tickets/{path.parent.name}/stats").json()["toolCalls"]


async def _page(server, request, written, delays, seen):
    latest = {}
    seen.append(latest)
    async with connect(f"{server.socket_url}?client=page", proxy=None, max_size=None) as socket:
        await socket.send(json.dumps(request))
        beside = "activity" if request["type"] == "list" else "attention"
        await socket.send(json.dumps({"type": beside}))
        async for message in socket:
            now = time.perf_counter()
            message = json.loads(message)
            for agent in list(latest) if message["type"] == "traces" else ():
                if f'data-id="A-{agent}"' not in message["html"]:
                    del latest[agent]  # Its row has moved to another page.
            for agent, step in _steps_in(message):
                before = max(latest.get(agent, step), HISTORY - 1)
                delays[request["type"]] += [
                    now - written[agent, each] for each in range(before + 1, step + 1)
                ]
                latest[agent] = max(before, step)


def _steps_in(message):
    if message["type"] == "rows":
        # The first result has no start, and counts as a call.
        return [(int(message["issueId"][2:]), message["about"]["stats"]["toolCalls"] - 2)]
    rows = message.get("html", "") if message["type"] == "traces" else ""
    return [(int(agent), int(step)) for agent, step in STEP.findall(rows)]
