"""Folders of traces, each of which ends a chosen time ago."""

from datetime import UTC, datetime, timedelta

from tests.support.lines import append


def write(folder, issue, updates, ago_s=0):
    took = sum(it if isinstance(it, int | float) else 1 for it in updates)
    start = datetime.now(UTC) - timedelta(seconds=took + ago_s)
    return append(folder / issue / "trace.jsonl", updates, issue, start)
