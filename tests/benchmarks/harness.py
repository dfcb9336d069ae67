"""What every benchmark shares: generated inputs, timed processes and the baseline."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
TOOLS = ROOT.parent / "shared" / "tools"
INPUTS = ROOT / "build" / "bench"
TRACEVIZ = str(Path(sys.executable).with_name("traceviz"))


@dataclass
class Result:
    work: str
    measured: str
    target: str
    met: bool


@dataclass
class Run:
    seconds: float
    peak_mib: float
    stdout: bytes


def generated_trace(megabytes):
    """The generator's trace of that size, kept between runs, and its true figures."""
    path = INPUTS / f"{megabytes}mb" / "BENCH-1" / "trace.jsonl"
    truth = path.parents[1] / "truth.json"
    if not truth.exists():
        command = [sys.executable, TOOLS / "make_trace.py", path, "--mb", str(megabytes)]
        truth.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)
    return path, json.loads(truth.read_bytes())


def grown_transcript(megabytes):
    """A real Claude Code transcript repeated to that size; its source; and how many times."""
    source = TOOLS.parent / "corpus" / "claude-code" / "v1.0.98-inline-sidechains.jsonl"
    path = INPUTS / f"claude-{megabytes}mb" / "claude.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, TOOLS / "grow_transcript.py", source, path, "--mb", str(megabytes)]
    return path, source, int(run(command).stdout)


def run(command, allowed=(0,), **options):
    """Time a whole process and take its peak resident memory."""
    with tempfile.TemporaryFile() as stdout, tempfile.NamedTemporaryFile("r") as report:
        timed = [sys.executable, "-S", Path(__file__).with_name("timed.py"), report.name]
        subprocess.run([*timed, *command], stdout=stdout, check=True, **options)
        status, seconds, peak_bytes = map(float, report.read().split())
        if status not in allowed:
            raise subprocess.CalledProcessError(int(status), command)
        stdout.seek(0)
        return Run(seconds, peak_bytes / 2**20, stdout.read())


def baseline(path):
    """Seconds to decode every line of the file and keep nothing."""
    return run([sys.executable, TOOLS / "decode_floor.py", path]).seconds


@contextmanager
def private_home():
    """No benchmark, and no peer, reads or changes this user's own folders."""
    with tempfile.TemporaryDirectory() as home:
        places = {
            "CLAUDE_CONFIG_DIR": ".claude",
            "CODEX_HOME": ".codex",
            "XDG_CACHE_HOME": ".cache",
        }
        os.environ.update({name: f"{home}/{place}" for name, place in places.items()}, HOME=home)
        for name in ("TRACEVIZ_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
            os.environ.pop(name, None)
        yield Path(home)


@dataclass
class Usage:
    cpu_seconds: float
    resident_mib: float
    read_bytes: int


def usage_of(pid):
    """Of a process that is running, from Linux's /proc."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    cpu_seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    resident_mib = int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 2**20
    return Usage(cpu_seconds, resident_mib, int(Path(f"/proc/{pid}/io").read_text().split()[1]))
