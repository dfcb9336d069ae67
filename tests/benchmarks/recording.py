"""The delay that `traceviz record` adds to a message, while it records every one.

The agent is `cat`, so an update that is sent to it comes back as the agent's own. A round trip
crosses the proxy twice, and the same trip without the proxy is taken off.
"""

import json
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from tests.benchmarks.harness import TRACEVIZ, Result

MESSAGES = 5000
TARGET_MS = 1

_UPDATE = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "x " * 100}}
_PARAMS = {"sessionId": "s1", "update": _UPDATE}
LINE = (
    json.dumps({"jsonrpc": "2.0", "method": "session/update", "params": _PARAMS}).encode() + b"\n"
)


def measure():
    direct = median(_round_trips_ms(["cat"]))
    with tempfile.TemporaryDirectory() as folder:
        trips = _round_trips_ms([TRACEVIZ, "record", "--dir", folder, "--issue", "B", "--", "cat"])
        kept = Path(folder, "B", "trace.jsonl").read_bytes().count(b"agent_message_chunk")
    delays = [(trip - direct) / 2 for trip in trips]
    typical, slow = median(delays), quantiles(delays, n=100)[-1]
    yield Result(
        "Delay that `record` adds to a message",
        f"{typical:.2f} ms median, {slow:.2f} ms at the 99th percentile, {kept:,} recorded",
        f"under {TARGET_MS} ms median, {MESSAGES:,} recorded",
        typical < TARGET_MS and kept == MESSAGES,
    )


def _round_trips_ms(command):
    trips = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for _ in range(MESSAGES):
            started = time.perf_counter()
            process.stdin.write(LINE)
            process.stdin.flush()
            assert process.stdout.readline() == LINE
            trips.append((time.perf_counter() - started) * 1000)
    return trips[1:]  # The first waits for the process to start.
