"""Which steps end a turn. ATIF has no turns, so any other ends with the agent's last word."""

import re

from traceviz.agents.atif.fields import Object, object_at, objects, results_of, string, text_of
from traceviz.agents.atif.marks import StepMarks, marks_of
from traceviz.model.updates import Status

# These end the task, and need no result.
FINISHING_TOOLS = ("finish", "mark_task_complete")
# What the `stop_reason` in a step's `extra` means for its turn.
OUTCOMES: dict[str, Status] = {"aborted": "cancelled", "error": "failed"}
# Terminus without tool calls says so in its message, in JSON or XML.
_SAYS_COMPLETE = re.compile(r'"task_complete":\s*true|<task_complete>\s*true')
_ASKS_AGAIN = "Are you sure you want to mark the task as complete?"


def ends_turn(step: Object) -> bool:
    """Return whether the step was cut short, or declares the task done and is not questioned."""
    if marks := marks_of(step, StepMarks):
        return marks.ends_turn is not None
    if step.get("source") != "agent":
        return False
    if string(object_at(step, "extra").get("stop_reason")) in OUTCOMES:
        return True
    if calls := objects(step.get("tool_calls")):
        is_done = any(call.get("function_name") in FINISHING_TOOLS for call in calls)
    else:
        is_done = bool(_SAYS_COMPLETE.search(text_of(step.get("message"))))
    return is_done and not any(_ASKS_AGAIN in text_of(it.get("content")) for it in results_of(step))
