"""`make bench-peers`: other tools on the same 100 MB transcript, each in a new home folder.

They are installed under `build/`, with pip and npm. Their jobs differ, so a row says what it did.
"""

import json
import os
import shutil
import subprocess
import sys
from statistics import median
from typing import NamedTuple

from tests.benchmarks.harness import (
    ROOT,
    TRACEVIZ,
    baseline,
    generated_transcript,
    private_home,
    real_transcript,
    run,
)

PEERS = ROOT / "build" / "peers"
FROM_PYPI = ["agentsview==0.46.1", "claude-code-log==1.7.0"]
FROM_NPM = ["claude-replay@0.9.0", "ccusage@20.0.24"]
QUIET = {
    "AGENTSVIEW_TELEMETRY_ENABLED": "0",
    "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
    # The work is then done in the process that is measured.
    "AGENTSVIEW_NO_DAEMON": "1",
}
PYTHON_BIN, NODE_BIN = PEERS / "venv" / "bin", PEERS / "node_modules" / ".bin"


class Job(NamedTuple):
    program: object
    arguments: str
    does: str
    rounds: int = 1


JOBS = {
    "traceviz `stats`": Job(TRACEVIZ, "stats {file} --json", "Tokens, turns, and calls by tool", 7),
    "ccusage `session`": Job(
        NODE_BIN / "ccusage", "session --offline --json", "Tokens and cost", 7
    ),
    "traceviz `status`": Job(
        TRACEVIZ, "status --json", "Figures, findings, journal and text, into the index", 3
    ),
    "agentsview `sync`": Job(
        PYTHON_BIN / "agentsview", "sync", "Every message into SQLite, with a full-text index"
    ),
    "traceviz `export`": Job(
        TRACEVIZ,
        "export {file} -o {page}",
        "A redacted page with subagents, findings and the trace",
    ),
    "claude-replay": Job(
        NODE_BIN / "claude-replay", "{file} -o {page}", "A page that replays the turns", 3
    ),
    "claude-code-log": Job(
        PYTHON_BIN / "claude-code-log", "{file} -o {page}", "A page with every message"
    ),
}


def main():
    _install()
    transcript = real_transcript() or generated_transcript(100)[0]
    print("| Tool | What it does | Time | Memory | Page |\n|---|---|---|---|---|")
    for name, job in JOBS.items():
        rounds = [(*_run(job, transcript), baseline(transcript)) for _ in range(job.rounds)]
        ratio = median(ours.seconds / floor for ours, _, floor in rounds)
        took = (
            f"{ratio:.{2 if ratio < 10 else 0}f}× ({median(it[0].seconds for it in rounds):.1f} s)"
        )
        peak, page_bytes = max(it[0].peak_mib for it in rounds), rounds[0][1]
        page = f"{page_bytes / 1e6:.1f} MB" if page_bytes else ""
        print(f"| {name} | {job.does} | {took} | {peak:,.0f} MiB | {page} |", flush=True)


def _install():
    if not shutil.which("npm"):
        sys.exit("Two of the peers need Node.js and npm")
    if not (PYTHON_BIN / "pip").exists():
        subprocess.run([sys.executable, "-m", "venv", PYTHON_BIN.parent], check=True)
    subprocess.run([PYTHON_BIN / "pip", "install", "--quiet", *FROM_PYPI], check=True)
    npm = ["npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", PEERS]
    subprocess.run([*npm, *FROM_NPM], check=True)


def _run(job, transcript):
    """With the size of the page that it wrote."""
    with private_home() as home:
        with transcript.open("rb") as lines:
            session = next(filter(None, (json.loads(line).get("sessionId") for line in lines)))
        file, page = home / ".claude/projects/-work" / f"{session}.jsonl", home / "page.html"
        file.parent.mkdir(parents=True)
        shutil.copy(transcript, file)
        arguments = [word.format(file=file, page=page) for word in job.arguments.split()]
        options = {"env": os.environ | QUIET, "cwd": home, "stderr": subprocess.DEVNULL}
        try:
            return run(
                [job.program, *arguments], **options
            ), page.stat().st_size if page.exists() else 0
        finally:
            if job.arguments == "sync":
                subprocess.run(
                    [job.program, "daemon", "stop"], stdout=subprocess.DEVNULL, **options
                )


main()
