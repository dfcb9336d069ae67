"""The folders in which Harbor runs a job's trials."""

import os
from itertools import islice
from pathlib import Path

_AGENT_FOLDERS = ("agent", "user-agent")
# How many entries of a folder are looked at to tell whose it is. Nearly all of Harbor's would do.
_SAMPLE = 32


def may_be_harbors(jobs: Path) -> bool:
    """Return whether a folder holds Harbor's trials, or nothing yet.

    Many projects have a `jobs` folder of their own, of any size, so only a sample is looked at.
    """
    found = _some_entries(jobs)
    return not found or any(_is_trial(trial) for job in found for trial in _some_entries(job))


def _is_trial(folder: Path) -> bool:
    """Return whether it has a trajectory, or the settings and folders of a trial that has begun."""
    if os.path.isfile(folder / "config.json") and os.path.isdir(folder / "verifier"):
        return True
    steps = (folder, *_some_entries(folder / "steps"))
    return any(os.path.isfile(step / "agent" / "trajectory.json") for step in steps)


def _some_entries(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return [Path(entry.path) for entry in islice(entries, _SAMPLE)]
    except OSError:
        return []


def place_in_job(path: Path) -> tuple[str, ...]:
    """Return a path's parts from the job on, if it is JOB/TRIAL/[steps/STEP/]agent/trajectory*."""
    parts = path.parts
    if len(parts) < 4 or parts[-2] not in _AGENT_FOLDERS or not path.name.startswith("trajectory"):
        return ()
    return parts[-6:] if len(parts) >= 6 and parts[-4] == "steps" else parts[-4:]
