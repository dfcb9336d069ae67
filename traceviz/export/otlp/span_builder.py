"""Gives spans their names and attributes, under OpenTelemetry's GenAI conventions.

The conventions are not stable and their Python constants are deprecated, so these are strings.
"""

import re
from collections.abc import Sequence

from traceviz.agents.tool_inputs import subagent_sort_of
from traceviz.export.otlp.content import call_content, conversation, cut
from traceviz.export.otlp.span_tree import Clean, Node, is_subagent, nanoseconds
from traceviz.export.otlp.spans import Attributes, Span, SpanEvent
from traceviz.model.events import Event, ToolCall, Turn
from traceviz.model.requests import Usage
from traceviz.model.updates import Info
from traceviz.text import mend, one_line
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.error_line import telling_line
from traceviz.timeline.names import repository_of

_NAME_CHARS = 200
_NOTICE_CHARS = 1000
# OpenTelemetry's own default limit.
_MAX_SPAN_EVENTS = 128
_VERSIONED = re.compile(r"(.+) (v?\d\S*)")
# The conventions' names for providers, and the families of models that each one makes.
_PROVIDERS = {
    "anthropic": r"claude",
    "openai": r"gpt|codex|\bo[134]\b",
    "gcp.gemini": r"gemini",
    "deepseek": r"deepseek",
    "mistral_ai": r"(?:mi|code|dev|magi)stral",
    "x_ai": r"grok",
}


class SpanBuilder:
    """Builds a span from a node of one run. Every string from the run goes through `clean`."""

    def __init__(
        self, info: Info, issue_id: str, bodies: Bodies, clean: Clean, *, content: bool
    ) -> None:
        self._info = info
        self._bodies = bodies
        self._clean = clean
        self._content = content
        self._issue_id = self._name(issue_id)
        self._identifier = self._name(info.identifier) or self._issue_id
        self._model = self._name(info.model)
        self._agent, self._version = self._name(info.agent), None
        if versioned := _VERSIONED.fullmatch(self._agent or ""):
            self._agent, self._version = versioned.groups()
        named = (self._model or self._agent or "").lower()
        self._provider = next(
            (it for it, models in _PROVIDERS.items() if re.search(models, named)), None
        )

    def build(self, node: Node, notes: Sequence[str] = ()) -> Span:
        start, end, start_recorded, end_recorded = node.extent
        span = Span(node.trace_id, node.id, node.parent_id, "", start, end, {})
        session = self._name(node.session)
        span.set("gen_ai.conversation.id", session)
        span.set("gen_ai.agent.name", self._agent)
        span.set("session.id", session)
        span.set("traceviz.kind", node.role)
        span.set("traceviz.issue.id", self._issue_id)
        span.set("traceviz.status", node.status)
        span.set("traceviz.start_recorded", None if start_recorded else False)
        span.set("traceviz.end_recorded", None if end_recorded else False)
        span.set("traceviz.notes", list(notes) or None)
        span.set("error.type", node.status if node.status in ("failed", "interrupted") else None)
        if node.usage and not node.usage.unsplit:  # A bare total has no attribute to go in.
            _set_tokens(span, node.usage)
        if node.role == "session":
            self._session(span)
        elif node.role == "subagent":
            self._subagent(span, node)
        elif isinstance(node.event, ToolCall):
            self._call(span, node.event)
        elif isinstance(node.event, Turn):
            self._turn(span, node, node.event)
        self._notices(span, node.inside)
        return span

    def _session(self, span: Span) -> None:
        info = self._info
        span.name = f"session {self._identifier}"
        title = (info.title or info.session_title) if self._content else None
        span.set("gen_ai.agent.version", self._version)
        span.set("traceviz.issue.identifier", self._identifier)
        span.set("traceviz.issue.title", self._name(title))
        span.set("traceviz.project", self._name(info.project and repository_of(info.project)))

    def _turn(self, span: Span, node: Node, turn: Turn) -> None:
        ends = (each for each in reversed(node.inside) if each.row == turn.end_row)
        end = None if node.status == "running" else next(ends, None)
        reason = self._name(end.key) if end else None
        self._invocation(span, node, self._agent, reason)
        span.set("gen_ai.agent.version", self._version)
        span.set("gen_ai.request.model", self._model)
        span.set("gen_ai.response.finish_reasons", [reason] if reason else None)
        span.set("traceviz.turn.number", turn.number)
        span.set("traceviz.turn.attempt", turn.attempt)
        span.set("traceviz.event.id", turn.id)
        if self._content and end and "error.type" in span.attributes:
            span.error = self._name(self._bodies.of(end).text)

    def _subagent(self, span: Span, node: Node) -> None:
        assert node.event is not None
        name = self._name(subagent_sort_of(self._bodies.of(node.event).data))
        self._invocation(span, node, name or "subagent", None)
        span.set("traceviz.event.id", node.event.id)

    def _invocation(self, span: Span, node: Node, agent: str | None, reason: str | None) -> None:
        span.name = f"invoke_agent {agent or ''}".rstrip()
        span.set("gen_ai.operation.name", "invoke_agent")
        span.set("gen_ai.agent.name", agent)
        span.set("gen_ai.provider.name", self._provider)
        if self._content:
            ending = reason or node.status or "unknown"
            span.attributes |= conversation(node.inside, self._bodies, self._clean, ending)

    def _call(self, span: Span, call: ToolCall) -> None:
        tool = self._name(call.tool)
        span.name = f"execute_tool {tool}"
        span.set("gen_ai.operation.name", "execute_tool")
        span.set("gen_ai.tool.name", tool)
        span.set("gen_ai.tool.call.id", self._name(call.key))
        span.set("traceviz.tool.kind", self._name(call.tool_kind))
        span.set("traceviz.event.id", call.id)
        span.set("process.exit.code", call.exit_code)
        failed = "error.type" in span.attributes
        if failed:
            span.set("error.type", "refused" if call.refused else "tool_error")
        if self._content:
            span.attributes |= call_content(self._bodies.of(call), self._clean)
            if failed:
                span.error = telling_line(str(span.attributes.get("gen_ai.tool.call.result", "")))

    def _notices(self, span: Span, events: Sequence[Event]) -> None:
        notices = [
            each
            for each in events
            if each.kind == "notification" and not each.children and not is_subagent(each)
        ]
        span.events = [self._span_event(each, span.start_ns) for each in notices[:_MAX_SPAN_EVENTS]]
        if len(notices) > _MAX_SPAN_EVENTS:
            span.set("traceviz.notifications_left_out", len(notices) - _MAX_SPAN_EVENTS)

    def _span_event(self, notice: Event, outer_start: int) -> SpanEvent:
        time = nanoseconds(notice.time)
        name = f"traceviz.{self._name(notice.name)}"
        attributes: Attributes = {"traceviz.status": notice.status} if notice.status else {}
        if not time:
            attributes["traceviz.start_recorded"] = False
        if self._content and (text := self._clean(mend(self._bodies.of(notice).text))):
            attributes["traceviz.text"] = cut(text, _NOTICE_CHARS)
        return SpanEvent(name, time or outer_start, attributes)

    def _name(self, text: str | None) -> str | None:
        return cut(one_line(self._clean(mend(text))), _NAME_CHARS) if text else None


def _set_tokens(span: Span, usage: Usage) -> None:
    span.set("gen_ai.usage.input_tokens", usage.input)
    span.set("gen_ai.usage.output_tokens", usage.output)
    span.set("gen_ai.usage.cache_read.input_tokens", usage.cached_read)
    span.set("gen_ai.usage.cache_write.input_tokens", usage.cached_write)
    # Its earlier name, which backends still read.
    span.set("gen_ai.usage.cache_creation.input_tokens", usage.cached_write)
