"""Runs a command, and writes its exit status, seconds and peak memory to a file.

A child's peak memory starts from its parent's, so the parent must be as small as this.
"""

import os
import sys
import time

report, *command = sys.argv[1:]
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
seconds = time.perf_counter() - started
peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
with open(report, "w") as file:
    file.write(f"{os.waitstatus_to_exitcode(status)} {seconds} {peak_bytes}")
