"""Ending the agent's process group: the agent, and whatever it started that has not left it."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

GRACE_SECONDS = 2.0


def end_group(leader: int) -> None:
    """Ask first, so that an agent can save its state and end the groups that it made itself."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True)
        return
    deadline = time.monotonic() + GRACE_SECONDS
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGTERM)
        while time.monotonic() < deadline:
            os.killpg(leader, 0)
            time.sleep(0.01)
        os.killpg(leader, signal.SIGKILL)
