"""What Claude Code says when a background task ends. The hook uses this too."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from traceviz.agents.markup import tagged

Outcome = Literal["completed", "failed", "cancelled"]

_NOTIFICATION = r"(?s)<(task|agent|bash)-notification>(.*?)</\1-notification>"
_EXIT_CODE = r"exit code (-?\d{1,10})\b"
_OUTCOMES: dict[str, Outcome] = {
    "completed": "completed",
    "failed": "failed",
    "killed": "cancelled",
    "stopped": "cancelled",
}


class TaskReport(NamedTuple):
    task_id: str
    # Empty where only the task is named.
    call_id: str
    status: str
    exit_code: int | None
    text: str


def reports_in(text: str) -> Iterator[TaskReport]:
    """Yield what a notification says of each of its tasks."""
    for _, body in re.findall(_NOTIFICATION, text):
        ids = (tagged(body, f"{kind}-id") for kind in ("task", "agent", "shell"))
        summary = tagged(body, "summary")
        yield TaskReport(
            next(filter(None, ids), ""),
            tagged(body, "tool-use-id"),
            tagged(body, "status"),
            exit_code_in(summary),
            "\n".join(filter(None, (summary, tagged(body, "result")))),
        )


def outcome_of(status: str, exit_code: int | None) -> Outcome | None:
    """Return how a task with that status ended, or None if it goes on."""
    return "failed" if exit_code and status == "completed" else _OUTCOMES.get(status)


def exit_code_in(summary: str) -> int | None:
    return int(codes[-1]) if (codes := re.findall(_EXIT_CODE, summary)) else None
