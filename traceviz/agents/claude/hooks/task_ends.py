"""Translates the end of a background command or agent into a late update of its call.

Where only the task is named, its id stands in for the call's, and the reader pairs the two.
"""

from collections.abc import Iterator

from traceviz.agents.claude.hooks.payloads import JsonObject
from traceviz.agents.claude.hooks.updates import Update, marked, session_update
from traceviz.agents.claude.task_reports import TaskReport, outcome_of, reports_in
from traceviz.agents.claude.tools import TASK_KEYS
from traceviz.capture.envelope import text_block


def ends_in_notification(payload: JsonObject, text: str) -> Iterator[Update]:
    for report in reports_in(text):
        yield from _end(payload, report)


def end_in_poll(payload: JsonObject) -> Iterator[Update]:
    """Yield the end of the task that a polling tool's result tells of, if it is over."""
    response = payload.child("tool_response")
    task = response.child("task") or response
    code = task.get("exitCode")
    printed = "\n".join(filter(None, map(task.text, ("output", "stdout", "stderr", "error"))))
    task_id = task.text("task_id") or task.text("shellId")
    report = TaskReport(
        task_id, "", task.text("status"), code if type(code) is int else None, printed
    )
    return _end(payload, report)


def end_in_stop(payload: JsonObject) -> Iterator[Update]:
    """Yield the end of the task that a stopping tool has stopped."""
    task_id = next(filter(None, map(payload.child("tool_input").text, TASK_KEYS)), "")
    return _end(payload, TaskReport(task_id, "", "stopped", None, "Stopped by the agent"))


def _end(payload: JsonObject, report: TaskReport) -> Iterator[Update]:
    call_id = report.call_id or report.task_id
    if call_id and (status := outcome_of(report.status, report.exit_code)):
        fields: Update = {"content": [{"type": "content", "content": text_block(report.text)}]}
        if report.exit_code is not None:
            fields["_meta"] = {"terminal_exit": {"exit_code": report.exit_code}}
        update = session_update(
            payload, "tool_call_update", toolCallId=call_id, status=status, **fields
        )
        yield marked(update, late=True)
