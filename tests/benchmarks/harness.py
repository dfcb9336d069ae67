"""What every benchmark shares: generated inputs, timed processes and the baseline."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.generated_trace import ISSUE, write_trace
from tests.benchmarks.generated_transcript import write_transcript
from tests.support.homes import private_environment
from tests.support.places import CORPUS, ROOT

INPUTS = ROOT / "build" / "bench"
TRACEVIZ = str(Path(sys.executable).with_name("traceviz"))


@dataclass
class Result:
    work: str
    measured: str
    target: str
    # None if it could not be measured here.
    met: bool | None


@dataclass
class Run:
    seconds: float
    peak_mib: float
    stdout: bytes


def generated_trace(megabytes):
    """Return a trace of that size, kept between runs, and its true figures."""
    return _kept(write_trace, INPUTS / f"trace-{megabytes}mb" / ISSUE / "trace.jsonl", megabytes)


def generated_transcript(megabytes):
    """Return a Claude Code transcript of that size, kept between runs, and its true figures."""
    path = INPUTS / f"transcript-{megabytes}mb" / "claude.jsonl"
    return _kept(write_transcript, path, megabytes)


def real_transcript():
    """Return a real Claude Code transcript repeated to 100 MB, or None without the corpus."""
    path = INPUTS / "real-transcript-100mb" / "claude.jsonl"
    source = CORPUS / "claude-code" / "v1.0.98-inline-sidechains.jsonl"
    if source.exists() and not path.exists():
        grow, part = CORPUS.with_name("tools") / "grow_transcript.py", path.with_suffix(".part")
        subprocess.run([sys.executable, grow, source, part], check=True, capture_output=True)
        part.rename(path)
    return path if path.exists() else None


def _kept(write, path, megabytes):
    figures = INPUTS / f"{write.__name__}-{megabytes}mb.json"
    if not (figures.exists() and path.exists()):
        figures.unlink(missing_ok=True)  # It marks the file as whole.
        figures.write_text(json.dumps(write(path, megabytes)))
    return path, json.loads(figures.read_bytes())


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


def run_with_workers(command, **options):
    """Time a whole process, and sample the most memory that it and its workers hold at once."""
    with tempfile.TemporaryFile() as stdout:
        started, peak_mib = time.perf_counter(), 0
        process = subprocess.Popen(command, stdout=stdout, stderr=subprocess.DEVNULL, **options)
        while process.poll() is None:
            with suppress(OSError):  # One of them has just ended.
                lists = Path(f"/proc/{process.pid}/task").glob("*/children")
                workers = [pid for it in lists for pid in it.read_text().split()]
                held = sum(usage_of(pid).resident_mib for pid in (process.pid, *workers))
                peak_mib = max(peak_mib, held)
            time.sleep(0.05)
        seconds = time.perf_counter() - started
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        stdout.seek(0)
        return Run(seconds, peak_mib, stdout.read())


def baseline(*paths):
    """Seconds to decode every line of the files and keep nothing."""
    return run([sys.executable, Path(__file__).with_name("baseline.py"), *paths]).seconds


@contextmanager
def private_home():
    """No benchmark, and no peer, reads or changes this user's own folders."""
    with tempfile.TemporaryDirectory() as home:
        environment = private_environment(Path(home))
        os.environ.clear()
        os.environ.update(environment)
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
