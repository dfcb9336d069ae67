"""Commands and agents that go on after their call has returned. Their end is that call's end."""

import re
from collections.abc import Iterator

from traceviz.agents.claude.task_reports import outcome_of, reports_in
from traceviz.agents.claude.tools import POLLING_TOOLS, STOPPING_TOOLS, TASK_KEYS
from traceviz.agents.claude.wire import Record, ToolResult
from traceviz.agents.json_lines import whole_number
from traceviz.agents.markup import tagged
from traceviz.model.updates import At, Call

_STARTED = re.compile(
    r"(?:Command (?:running in|was manually|did not)|Async agent launched).{0,200}?"
    r"(?:ID|agentId): ([\w-]+)",
    re.DOTALL,
)


class BackgroundTasks:
    def __init__(self) -> None:
        # By task id, the call that started it; and by the id of each open poll or stop, its task.
        self._calls: dict[str, str] = {}
        self._polls: dict[str, str] = {}
        self._stops: dict[str, str] = {}

    def note_start(self, call: Call) -> None:
        if call.name in (*POLLING_TOOLS, *STOPPING_TOOLS) and isinstance(call.input, dict):
            named = (call.input[key] for key in TASK_KEYS if key in call.input)
            asked = self._polls if call.name in POLLING_TOOLS else self._stops
            asked[call.call_id] = str(next(named, ""))

    def note_result(self, call: Call, record: Record) -> Call | None:
        """Mark a call that went into the background, or return the end of a task that it tells."""
        output, detail = call.output or "", record.tool_use_result
        task = detail.background_task_id if type(detail) is ToolResult else None
        if task or (output.startswith(("Command ", "Async ")) and (task := _task_in(output))):
            self._calls[task], call.background = call.call_id, True
            return None
        if not (self._polls or self._calls):
            return None
        is_asked = call.call_id in self._polls or call.call_id in self._stops
        if not is_asked and not output.startswith("<retrieval_status>"):
            return None
        at = call.start, call.stop, call.time, call.session
        if (stopped := self._stops.pop(call.call_id, None)) and call.status == "completed":
            return ending(at, self._calls.get(stopped), "stopped", None, None)
        header, _, printed = output.partition("<output>")
        polled = self._polls.pop(call.call_id, None)
        is_report = polled or output.startswith("<retrieval_status>")
        task = (tagged(header, "task_id") or polled) if is_report else None
        code = whole_number(tagged(header, "exit_code") or None)
        told = printed.rpartition("</output>")[0].strip("\n") or output
        return ending(at, self._calls.get(task or ""), tagged(header, "status"), code, told)

    def endings_in(self, at: At, text: str) -> Iterator[Call]:
        """Yield the end of each task that a notification tells of."""
        for report in reports_in(text):
            call_id = report.call_id or self._calls.get(report.task_id)
            if end := ending(at, call_id, report.status, report.exit_code, None):
                end.display = report.text
                yield end


def ending(
    at: At, call_id: str | None, status: str, code: int | None, output: str | None
) -> Call | None:
    """Return the update that ends a task's call, or None if the task is unknown or goes on."""
    if call_id is None or (outcome := outcome_of(status, code)) is None:
        return None
    return Call(*at, call_id, False, outcome, output=output, exit_code=code, late=True)


def _task_in(output: str) -> str | None:
    return started[1] if (started := _STARTED.match(output)) else None
