"""What a user step is. Converters put there whatever a program wrote in the user's name."""

import re
from typing import NamedTuple

from traceviz.agents.claude.user_text import interpret
from traceviz.agents.codex.user_text import read_user_text as read_codex_text
from traceviz.agents.gemini.user_text import interpret as interpret_gemini
from traceviz.agents.gemini.wire import Message
from traceviz.model.updates import At, Notice

_TERMINUS_TASK = re.compile(
    r"(?s)You are an AI assistant tasked with solving command-line tasks.*?"
    r"\nTask Description:\n(.*)\nCurrent terminal state:\n"
)
_TERMINUS_HANDOFF = "Here are the answers the other agent provided."
_CLAUDE_SUMMARY = "This session is being continued from a previous conversation"


class UserText(NamedTuple):
    prompt: str | None = None
    notices: tuple[Notice, ...] = ()
    interrupts: bool = False
    # Whether it is a command, whose expansion the next user step may be.
    expands: bool = False


def read_user_text(at: At, text: str, agent: str) -> UserText:
    if not text.strip():
        return UserText()
    if agent == "gemini-cli":
        return _from_gemini(at, text)
    if agent == "claude-code":
        return _from_claude(at, text)
    if agent == "codex":
        typed, notices, _ = read_codex_text(at, [text])
        return UserText("\n\n".join(typed) if typed else None, tuple(notices), is_abort(text))
    if task := _TERMINUS_TASK.match(text):
        return UserText(task[1].strip(), (Notice(*at, "notice", "Instructions", detail=text),))
    if text.startswith(_TERMINUS_HANDOFF):
        return UserText(None, (Notice(*at, "notice", "Handed over after a summary", detail=text),))
    return UserText(text)


def is_abort(text: str) -> bool:
    """Return whether this is Codex's note of an interrupt, which a system step may hold too."""
    return text.lstrip().startswith("<turn_aborted>")


def _from_gemini(at: At, text: str) -> UserText:
    said = interpret_gemini(Message(content=text))
    if said.meaning in ("prompt", "hint"):
        return UserText(said.text)
    if said.meaning == "summary":
        return UserText(None, (Notice(*at, "compaction", None, detail=text),))
    if said.meaning == "command" or said.meaning == "notice":
        return UserText(None, (Notice(*at, said.meaning, said.text, detail=said.detail),))
    return UserText()


def _from_claude(at: At, text: str) -> UserText:
    if text.startswith(_CLAUDE_SUMMARY):
        return UserText(None, (Notice(*at, "compaction", None, detail=text),))
    said = interpret([text])
    if said.meaning == "prompt":
        return UserText(said.text, expands=text.startswith("<command-message>"))
    if said.meaning in ("interrupt", "injected"):
        return UserText(interrupts=said.meaning == "interrupt")
    notice = Notice(*at, "notice", said.text or "The command's output", detail=said.detail)
    if said.meaning == "command" or said.meaning == "hook":
        notice.sort = said.meaning
    return UserText(None, (notice,))
