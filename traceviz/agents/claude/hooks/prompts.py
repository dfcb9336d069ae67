"""Translates `UserPromptSubmit`, which also brings much that the user did not type."""

from collections.abc import Iterator

from traceviz.agents.claude.hooks.payloads import JsonObject
from traceviz.agents.claude.hooks.task_ends import ends_in_notification
from traceviz.agents.claude.hooks.updates import Update, marked, notice
from traceviz.agents.claude.user_text import PLAN_PROMPT, interpret, split_context
from traceviz.capture.envelope import text_block

_CONTEXT_CHARS = 300
_SORTS = {"command": "command", "output": "command", "hook": "hook", "blocked": "hook"}


def on_prompt(payload: JsonObject) -> Iterator[Update]:
    whole = payload.text("prompt")
    meaning, text, detail, failed = interpret([whole] if whole else [])
    if meaning == "prompt":
        # The turn is open-ended, since a notification can set the agent to work after its stop.
        yield marked(
            {"type": "turn_started", "message": {"prompt": [text_block(text)] if text else []}},
            openEnded=True,
            interrupted=True,
            origin=text.startswith(PLAN_PROMPT) and "generated",
        )
    elif meaning in ("injected", "interrupt"):
        line = {"type": "runtime", "message": {"label": "UserPromptSubmit", "content": whole}}
        yield marked(line, interrupted=meaning == "interrupt")
    else:
        # A task's failure is its call's, and is not counted twice.
        ends = list(ends_in_notification(payload, whole)) if meaning == "task" else []
        status = "failed" if failed and not ends else None
        yield notice(_SORTS.get(meaning, "notice"), text, status=status, detail=detail)
        yield from ends
    yield from _context(whole)


def _context(prompt: str) -> Iterator[Update]:
    """Yield a notice for what an editor or a hook has put in front of a prompt."""
    contexts = split_context(prompt)[0]
    if told := "\n\n".join(text for tag, text in contexts if tag.startswith("ide_")):
        # A short text is whole. A longer one is not cut here, where it is not yet redacted.
        glimpse = told if len(told) <= _CONTEXT_CHARS else "a selection or open files"
        yield notice("notice", f"From the editor: {glimpse}", detail=told)
    if told := "\n\n".join(text for tag, text in contexts if tag.endswith("-hook")):
        yield notice("hook", "Added to the prompt", detail=told)
