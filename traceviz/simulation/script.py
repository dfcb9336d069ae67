"""Turns a scenario's steps into a script: trace updates, each with a simulated wait."""

from collections.abc import Iterable, Iterator

from traceviz.capture.envelope import TraceUpdate, text_block
from traceviz.simulation.scenarios import PROMPT, TITLE
from traceviz.simulation.steps import WORKSPACE, Message, Step

_SESSION = "simulated"
_THINKING_S = 4.6
_SYSTEM_PROMPT_TOKENS = 9_000
_CONTEXT_TOKENS = 200_000
_CHARS_PER_TOKEN = 4

# The simulated seconds that pass before an update, and the update.
TimedUpdate = tuple[float, TraceUpdate]


def build_script(steps: Iterable[Step]) -> list[TimedUpdate]:
    """Return the updates of a whole run: one turn that takes these steps."""
    about = {"title": f"Simulated: {TITLE}", "agent": "simulated agent", "project": WORKSPACE}
    prepared = TraceUpdate(
        type="workspace_prepared", message="prepared", workspace_path=WORKSPACE, traceviz=about
    )
    start = _line("turn_started", {"prompt": [text_block(PROMPT)]})
    end = ending("turn_completed", "end_turn")
    return [(0, prepared), (0, start), *_step_updates(steps), (0.2, end)]


def _step_updates(steps: Iterable[Step]) -> Iterator[TimedUpdate]:
    # Tokens are counted as with a prompt cache: each request resends the last.
    context, cached = _SYSTEM_PROMPT_TOKENS, 0
    for number, step in enumerate(steps, 1):
        if isinstance(step, Message):
            content = text_block(step.text)
            yield _THINKING_S, _notify(step.kind, messageId=f"m{number}", content=content)
            continue
        call_id, written = f"call-{number}", len(str(step.input)) // _CHARS_PER_TOKEN
        about = {"name": step.tool, "title": step.tool, "kind": step.kind, "rawInput": step.input}
        start = _notify("tool_call", toolCallId=call_id, status="in_progress", **about)
        tokens = {"inputTokens": context, "outputTokens": written, "cachedReadTokens": cached}
        start.traceviz = {"usage": {"requestId": f"request-{number}", **tokens}}
        yield _THINKING_S, start
        status = "failed" if step.failed else "completed"
        end = _notify("tool_call_update", toolCallId=call_id, status=status, rawOutput=step.output)
        yield step.seconds, end
        cached = context
        context += written + len(step.output) // _CHARS_PER_TOKEN
        yield 0, _notify("usage_update", used=context, size=_CONTEXT_TOKENS)


def ending(kind: str, stop_reason: str) -> TraceUpdate:
    """Build the update that ends the turn."""
    return _line(kind, {"response": {"stopReason": stop_reason}})


def _notify(kind: str, /, **fields: object) -> TraceUpdate:
    update = {"sessionUpdate": kind, **fields}
    return _line("session_notification", {"sessionId": _SESSION, "update": update})


def _line(kind: str, message: object) -> TraceUpdate:
    return TraceUpdate(type=kind, message=message, session_id=_SESSION)
