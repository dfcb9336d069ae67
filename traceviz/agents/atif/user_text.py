"""What a user step is. Converters put there whatever a program wrote in the user's name."""

import re
from typing import NamedTuple

from traceviz.agents.claude.user_text import interpret
from traceviz.agents.codex.user_text import read_user_text as read_codex_text
from traceviz.model.updates import At, Notice

_TERMINUS_TASK = re.compile(
    r"(?s)You are an AI assistant tasked with solving command-line tasks.*?"
    r"\nTask Description:\n(.*)\nCurrent terminal state:\n"
)
_TERMINUS_HANDOFF = "Here are the answers the other agent provided."
_CLAUDE_SUMMARY = "This session is being continued from a previous conversation"
_GEMINI_CONTEXT = ("<session_context>", "This is the Gemini CLI. We are setting up the context")


class UserText(NamedTuple):
    prompt: str | None = None
    notices: tuple[Notice, ...] = ()
    interrupts: bool = False


def read_user_text(at: At, text: str, agent: str) -> UserText:
    if agent == "claude-code":
        return _from_claude(at, text)
    if agent == "codex":
        typed, notices, _ = read_codex_text(at, [text])
        is_abort = text.lstrip().startswith("<turn_aborted>")
        return UserText("\n\n".join(typed) if typed else None, tuple(notices), is_abort)
    if task := _TERMINUS_TASK.match(text):
        return UserText(task[1].strip(), (Notice(*at, "notice", "Instructions", detail=text),))
    if text.startswith(_TERMINUS_HANDOFF):
        return UserText(None, (Notice(*at, "notice", "Handed over after a summary", detail=text),))
    return UserText(None if text.startswith(_GEMINI_CONTEXT) else text)


def _from_claude(at: At, text: str) -> UserText:
    if text.startswith(_CLAUDE_SUMMARY):
        return UserText(None, (Notice(*at, "compaction", None, detail=text),))
    said = interpret([text])
    if said.meaning == "prompt":
        return UserText(said.text)
    if said.meaning in ("interrupt", "injected"):
        return UserText(interrupts=said.meaning == "interrupt")
    notice = Notice(*at, "notice", said.text or "The command's output", detail=said.detail)
    if said.meaning == "command" or said.meaning == "hook":
        notice.sort = said.meaning
    return UserText(None, (notice,))
