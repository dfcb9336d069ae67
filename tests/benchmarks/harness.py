"""What every benchmark shares: generated inputs, timed processes and the baseline."""

import json
import os
import subprocess
import sys
import tempfile
import time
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


def run(command, **options):
    """Time a whole process and take its peak resident memory."""
    with tempfile.TemporaryFile() as stdout:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=stdout, **options)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        stdout.seek(0)
        unit = 1 if sys.platform == "darwin" else 1024
        return Run(seconds, usage.ru_maxrss * unit / 2**20, stdout.read())


def baseline(path):
    """Seconds to decode every line of the file and keep nothing."""
    return run([sys.executable, TOOLS / "decode_floor.py", path]).seconds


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
