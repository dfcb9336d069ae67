"""Starts worker processes.

They are plain subprocesses. `multiprocessing` would either fork, which is unsafe beside threads,
or run the main module again, which in a program that mounts our app is not ours.
"""

import os
import subprocess
import sys


def core_count() -> int:
    """Return how many cores this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def start_worker(module: str) -> "subprocess.Popen[bytes]":
    """Start one that imports what we do, and never from the current folder. Ctrl-C spares it."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,
    )
