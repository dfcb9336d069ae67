"""Traces of a chosen age."""

import os
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.lines import append, done, prompt, say

FINISHED = [prompt(), say("Done."), done()]
OPEN = [prompt(), say("Working")]

needs_permissions = pytest.mark.skipif(os.geteuid() == 0, reason="root is refused nothing")


def trace(folder, name, days=0, updates=FINISHED, file_days=None):
    """Its lines are so many days old, and so is its file unless that is given."""
    start = datetime.now(UTC) - timedelta(days=days, seconds=len(updates))
    path = append(folder / name / "trace.jsonl", updates, name, start)
    return aged(path, days if file_days is None else file_days)


def aged(path, days):
    then = (datetime.now(UTC) - timedelta(days=days)).timestamp()
    os.utime(path, (then, then))
    return path


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
