"""The assistant's messages and tools' results, which a session and its subagents write alike."""

from datetime import datetime, timedelta

from traceviz.agents.json_lines import BadLine, parse_time
from traceviz.agents.pi.calls import ASKING_TOOLS, call_result, call_start, steps_of
from traceviz.agents.pi.content import text_and_images
from traceviz.agents.pi.edits import made_diffs
from traceviz.agents.pi.wire import (
    Block,
    Cost,
    Details,
    Entry,
    Message,
    SubagentRun,
    Tokens,
    subagent_runs,
)
from traceviz.agents.recorded_cost import BAD_COST
from traceviz.agents.tool_inputs import path_of
from traceviz.agents.transcript import TranscriptDecoder
from traceviz.model.requests import Usage
from traceviz.model.updates import (
    At,
    Call,
    Context,
    Notice,
    Role,
    Spent,
    Step,
    Update,
    Wait,
)

# A response that stops so is cut short, and none of its calls is run.
_CUT_SHORT = ("aborted", "error")


class MessageDecoder(TranscriptDecoder[Entry]):
    """The half of `PiDecoder` that reads the agent's work.

    A `key` tells a message from others on its line. A subagent's calls go by its `scope` and their
    own id, since another subagent may be given the same one.
    """

    def __init__(self, *, rereading: bool = False) -> None:
        super().__init__(rereading=rereading)
        self._cost = 0.0
        # The file of each edit that has no result yet.
        self._edited: dict[str, str] = {}
        # Stats need only the last size and cost of a batch of lines, which waits here.
        self._latest: Context | None = None

    def decode(self, lines: list[bytes], position: int) -> list[Update]:
        updates = super().decode(lines, position)
        self._put_latest()
        return updates

    def _read_response(
        self, message: Message, at: At, parent: str | None = None, scope: str = "", key: str = ""
    ) -> bool:
        """Put out a response's thoughts, words and calls, and return whether it has calls."""
        content = message.content
        blocks = content if type(content) is list else [Block(text=text_and_images(content)[0])]
        has_calls, goes_on = False, message.stop_reason != "stop"
        for number, block in enumerate(blocks):
            if block.type == "toolCall":
                has_calls = True
                call_id = scope + (block.id or f"{at[0]}/{key}{number}")
                call = call_start(at, call_id, block.name, block.arguments, parent)
                self._out.append(call)
                if message.stop_reason in _CUT_SHORT:
                    call.status = "cancelled"
                elif call.kind == "edit" and (path := path_of(call.input)):
                    self._edited[call_id] = path
                elif call.name in ASKING_TOOLS:
                    self._out.append(Wait(*at, call_id, "question"))
            elif (text := block.text or block.thinking) and not text.isspace():
                role: Role = "agent" if block.text else "thought"
                self._say(at, role, text, parent, (), f"{key}{number}").more_follows = goes_on
        return has_calls

    def _read_result(
        self, message: Message, at: At, parent: str | None = None, scope: str = ""
    ) -> None:
        if message.tool_call_id is None:
            raise BadLine("a toolResult with no toolCallId")
        call = call_result(at, scope + message.tool_call_id, message, parent)
        path, details = self._edited.pop(call.call_id, None), message.details
        if message.nested_calls:
            self._out += steps_of(at, call.call_id, message.nested_calls)
        if details and details.results:
            for number, run in enumerate(subagent_runs(details)):
                call.spawns = True
                self._read_subagent(run, at, call.call_id, number, counts=message.usage is None)
        self._out.append(call)
        if message.usage:
            self._spend(message.usage, at, None, None, call.call_id, summed=True)
        if details and path and not message.is_error:
            call.diffs = () if self.shared.figures_only else made_diffs(path, details)
        elif details:
            self._read_details(details, call, at)

    def _read_details(self, details: Details, call: Call, at: At) -> None:
        if call.name in ASKING_TOOLS and details.answer:
            self._say(at, "user", details.answer, call.parent, (), call.call_id).origin = "answer"
        elif call.name == "todo" and details.todos:
            steps = [
                Step(it.text or "", "completed" if it.done else "pending") for it in details.todos
            ]
            self._out.append(Notice(*at, "plan", None, steps=steps, parent=call.parent))

    def _read_subagent(
        self, run: SubagentRun, at: At, parent: str, number: int, *, counts: bool
    ) -> None:
        """Put out a subagent's run. It `counts` unless the call's result has the tokens' sum."""
        scope = f"{parent}/{number}:"
        for place, message in enumerate(run.messages or ()):
            key, own_at = f"{scope}{place}.", (at[0], at[1], time_of(message) or at[2], at[3])
            if message.role == "user":
                text, images = text_and_images(message.content)
                self._say(own_at, "user", text, parent, images, key)
            elif message.role == "toolResult" and message.tool_call_id:
                self._read_result(message, own_at, parent, scope)
            elif message.role == "assistant":
                self._read_response(message, own_at, parent, scope, key)
                if counts and message.usage:
                    self._spend(message.usage, own_at, None, message.model, parent)
                if message.stop_reason == "error":
                    text = message.error_message or "API error"
                    self._out.append(Notice(*own_at, "notice", text, key, "failed", parent=parent))
        if counts and run.usage and not run.messages:
            self._spend(run.usage, at, None, run.model, parent, summed=True)

    def _spend(
        self,
        tokens: Tokens,
        at: At,
        request_id: str | None,
        model: str | None,
        parent: str | None = None,
        *,
        summed: bool = False,
        fills_context: bool = False,
    ) -> None:
        """Put out tokens and the cost so far. A cost of zero means that pi knows no price."""
        if tokens.has_lost_count:
            self._report_bad_count(at)
        if tokens.has_lost_cost:
            self._report_bad_count(at, BAD_COST)
        read, written = tokens.cache_read, tokens.cache_write
        prompt = (tokens.input or 0) + (read or 0) + (written or 0)
        hour = tokens.cache_write1h and min(tokens.cache_write1h, written or 0)
        usage = Usage(prompt, tokens.output or 0, read, written, 0, hour or 0)
        start, stop, time, session = at
        cost = tokens.cost.total if isinstance(tokens.cost, Cost) else tokens.cost
        self._out.append(
            Spent(start, stop, time, session, usage, request_id, parent, model, summed, not cost)
        )
        self._cost += cost or 0
        if cost or fills_context:
            used, total = prompt if fills_context else None, self._cost if cost else None
            news = Context(start, stop, time, session, used, None, total, "USD")
            if self.shared.figures_only and used and cost:
                self._latest = news
            else:
                self._put_latest()
                self._out.append(news)

    def _put_latest(self) -> None:
        if self._latest:
            self._out.append(self._latest)
            self._latest = None


def time_of(message: Message) -> datetime | None:
    """Return when a message was complete. A response's own time is that of its request."""
    took_ms = message.duration_ms if message.role == "assistant" else None
    try:
        began = parse_time(message.timestamp)
        return began and began + timedelta(milliseconds=took_ms or 0)
    except (BadLine, OverflowError):
        return None
