"""The folders in which Harbor runs a job's trials."""

from pathlib import Path

_AGENT_FOLDERS = ("agent", "user-agent")


def place_in_job(path: Path) -> tuple[str, ...]:
    """Return a path's parts from the job on, if it is JOB/TRIAL/[steps/STEP/]agent/trajectory*."""
    parts = path.parts
    if len(parts) < 4 or parts[-2] not in _AGENT_FOLDERS or not path.name.startswith("trajectory"):
        return ()
    return parts[-6:] if len(parts) >= 6 and parts[-4] == "steps" else parts[-4:]
