"""Each command at ten times its usual input: time in proportion, and memory by the event.

`stats`, `diagnose` and the page have benchmarks of their own at 1 GB, and HTML at 100 MB.
"""

import json
import subprocess
import tempfile
from pathlib import Path

from tests.benchmarks.harness import TRACEVIZ, Result, generated_trace, generated_transcript, run
from tests.benchmarks.reading import LINEAR_SLACK
from tests.support.homes import private_environment

USUAL_MB, ROUNDS = 10, 2
# Memory that grew with the bytes would grow by 3,600 for each event.
MOST_BYTES_AN_EVENT = 1500

COMMANDS = {
    "events --json": "events {file} --json",
    "events --grep": "events {file} --grep backoff",
    "compare": "compare {file} {file}",
    "emit": "emit --dir {out} --issue A",
    "import": "import {transcript} --dir {out}",
    "export to JSONL": "export {file} -o {out}/a.jsonl.gz",
    "export to Markdown": "export {file} -o {out}/a.md",
    "export to OTLP": "export {file} -o {out}/a.otlp.json",
    "export a shape": "export {file} --shape-only -o {out}/a.jsonl",
    "status": "status {folder}",
    "recall": "recall {folder} --tag checkpoint",
    "doctor": "doctor {folder}",
    "prune": "prune {folder} --max-size 1MB",
}

# Both inputs; and the source with its shape.
HOLD_TWO_TRACES = ("compare", "export a shape")


def measure():
    inputs = [_input(size) for size in (USUAL_MB, 10 * USUAL_MB)]
    more_events = inputs[1]["events"] - inputs[0]["events"]
    for name, template in COMMANDS.items():
        rounds = [[_run(template, each) for each in inputs] for _ in range(ROUNDS)]
        usual, large = (min(runs, key=lambda it: it.seconds) for runs in zip(*rounds, strict=True))
        ratio = large.seconds / usual.seconds
        events = more_events * (2 if name in HOLD_TWO_TRACES else 1)
        each = max(0, large.peak_mib - usual.peak_mib) * 2**20 / events
        measured = f"{ratio:.1f}× the time ({large.seconds:.1f} s), {each:,.0f} B an event"
        met = ratio <= 10 * LINEAR_SLACK and each <= MOST_BYTES_AN_EVENT
        command, _, rest = name.partition(" to " if " to " in name else " a ")
        work = f"`{command}`{name[len(command) :] if rest else ''}, 100 MB against 10"
        yield Result(work, measured, f"linear, {MOST_BYTES_AN_EVENT:,} B", met)


def _input(megabytes):
    file, _ = generated_trace(megabytes)
    events = json.loads(run([TRACEVIZ, "stats", file, "--json"]).stdout)["totalEvents"]
    transcript = generated_transcript(megabytes)[0]
    return {"file": file, "folder": file.parents[1], "transcript": transcript, "events": events}


def _run(template, given):
    """With an empty cache. `doctor` exits 1 for a warning."""
    with tempfile.TemporaryDirectory() as out, Path(given["file"]).open("rb") as stdin:
        command = [TRACEVIZ, *(word.format(out=out, **given) for word in template.split())]
        environment = private_environment(Path(out))
        allowed = (0, 1) if template.startswith("doctor") else (0,)
        return run(command, allowed, stdin=stdin, stderr=subprocess.DEVNULL, env=environment)
