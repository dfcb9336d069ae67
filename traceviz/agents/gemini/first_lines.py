"""What the first records of a file say of its session."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from traceviz.agents.agent import Head
from traceviz.agents.gemini.user_text import interpret, task_in, workspace_in
from traceviz.agents.gemini.wire import Record, relax
from traceviz.agents.json_lines import convert

_RECORDS_TO_TASK = 8


def head_of(records: Iterator[dict[str, Any]], *, may_have_parent: bool) -> Head | None:
    """Describe a file. A subagent's has no head until it holds its task."""
    read = (convert(relax(plain), Record) for plain in records)
    header = next(read)
    head = Head(header.session_id or "", time=header.start_time)
    is_subagent = header.kind == "subagent" and may_have_parent
    for record in islice(read, _RECORDS_TO_TASK if is_subagent else 1):
        for message in (record.set and record.set.messages) or [record]:
            said = interpret(message)
            if said.meaning == "context":
                head = head._replace(project=workspace_in(said.text))
            elif is_subagent and message.type:
                task = task_in(message)
                # Only its folder's name says whose it is.
                return head._replace(parent_id="", task=task, label=task)
    return None if is_subagent else head
