"""A scenario's steps as trace updates, each with the simulated time that passes before it."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from traceviz.capture.envelope import TraceUpdate
from traceviz.simulation.scenarios import PROMPT, TITLE
from traceviz.simulation.steps import WORKSPACE, Call, Message, Step

_SESSION = "simulated"
_THINKING_S = 4.6
_SYSTEM_PROMPT_TOKENS = 9_000
_CONTEXT_TOKENS = 200_000
_CHARS_PER_TOKEN = 4


class TimedUpdate(NamedTuple):
    wait_s: float
    update: TraceUpdate


def build_script(steps: Iterable[Step]) -> list[TimedUpdate]:
    about = {"title": f"Simulated: {TITLE}", "agent": "simulated agent", "project": WORKSPACE}
    prepared = TraceUpdate(
        type="workspace_prepared", message="prepared", workspace_path=WORKSPACE, traceviz=about
    )
    start = _line("turn_started", {"prompt": [_text(PROMPT)]})
    cues, model = [TimedUpdate(0, prepared), TimedUpdate(0, start)], _Model()
    for number, step in enumerate(steps, 1):
        cues += _words(step, number) if isinstance(step, Message) else _call(step, number, model)
    return [*cues, TimedUpdate(0.2, ending("turn_completed", "end_turn"))]


def ending(kind: str, stop_reason: str) -> TraceUpdate:
    return _line(kind, {"response": {"stopReason": stop_reason}})


class _Model:
    """Token counts as a model with a prompt cache gives them: each request resends the last."""

    def __init__(self) -> None:
        self.context = _SYSTEM_PROMPT_TOKENS
        self._cached = 0

    def request(self, call: Call, number: int) -> dict[str, Any]:
        written = len(str(call.input)) // _CHARS_PER_TOKEN
        usage = {
            "requestId": f"request-{number}",
            "inputTokens": self.context,
            "outputTokens": written,
            "cachedReadTokens": self._cached,
        }
        self._cached = self.context
        self.context += written + len(call.output) // _CHARS_PER_TOKEN
        return usage


def _words(words: Message, number: int) -> Iterator[TimedUpdate]:
    yield TimedUpdate(
        _THINKING_S, _notify(words.kind, messageId=f"m{number}", content=_text(words.text))
    )


def _call(call: Call, number: int, model: _Model) -> Iterator[TimedUpdate]:
    call_id = f"call-{number}"
    about = {"name": call.tool, "title": call.tool, "kind": call.kind, "rawInput": call.input}
    start = _notify("tool_call", toolCallId=call_id, status="in_progress", **about)
    start.traceviz = {"usage": model.request(call, number)}
    yield TimedUpdate(_THINKING_S, start)
    status = "failed" if call.failed else "completed"
    end = _notify("tool_call_update", toolCallId=call_id, status=status, rawOutput=call.output)
    yield TimedUpdate(call.seconds, end)
    yield TimedUpdate(0, _notify("usage_update", used=model.context, size=_CONTEXT_TOKENS))


def _text(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


def _line(kind: str, message: object) -> TraceUpdate:
    return TraceUpdate(type=kind, message=message, session_id=_SESSION)


def _notify(kind: str, /, **fields: object) -> TraceUpdate:
    update = {"sessionUpdate": kind, **fields}
    return _line("session_notification", {"sessionId": _SESSION, "update": update})
