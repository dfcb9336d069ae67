"""What a message in the user's name is. Many were typed by nobody."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from traceviz.agents.gemini.wire import Message, Part, parts_of, text_of
from traceviz.agents.markup import tagged
from traceviz.model.updates import Image

Meaning = Literal["prompt", "hint", "command", "summary", "context", "notice", "injected"]

_SHELL_COMMAND = re.compile(
    r"I ran the following shell command:\n```sh\n(.*?)\n```\n\n"
    r"This produced the following result:\n```\n(.*)\n```",
    re.DOTALL,
)
_WORKSPACE = re.compile(
    r"(?:\*\*Workspace Directories:\*\*\s+- |working in the directory: "
    r"|working in the following directories:\s+- )([^\r\n]+)"
)
_HINTS = ("User steering update:\n", "User hints:\n")
_INJECTED = (
    *("System: Please continue.", "[System: ", "[Function Response: "),
    *("Here is the user's editor context", "Here is a summary of changes in the user's editor"),
)
_CONTEXTS = ("<session_context>", "This is the Gemini CLI. We are setting up")
_SUMMARIES = ("<state_snapshot>", "<scratchpad>")
_LOOP, _BACKGROUND = "System: Potential loop detected", "Background execution update:\n"
# Every way in which a message that is no prompt begins.
_OPENINGS = (*_HINTS, *_INJECTED, *_CONTEXTS, *_SUMMARIES, _LOOP, _BACKGROUND, "I ran the ")
# The files that a prompt names with `@` follow this.
_REFERENCES = "--- Content from referenced files ---"
_HOOK_CONTEXT = "<hook_context>"
# A subagent is told this, after the reason, when it has run out of time or turns, or has stopped.
_LAST_CHANCE = ". You have one final chance to complete the task"


class UserText(NamedTuple):
    meaning: Meaning
    text: str = ""
    # A command's output, the whole of a notice, or what a hook added to a prompt.
    detail: str | None = None
    images: Sequence[Image] = ()


_NOTHING = UserText("injected")


def interpret(message: Message) -> UserText:
    parts = parts_of(message.content)
    if len(parts) == 1 and (typed := _plain_prompt(parts[0])) and not message.display_content:
        return UserText("prompt", typed)
    texts, has_results = [], False
    for part in parts:
        if part.function_response:
            has_results = True
        elif part.text and part.text.startswith(_HINTS):
            return UserText("hint", tagged(part.text, "user_input"))
        elif part.text:
            texts.append(part.text)
    if has_results:
        return _NOTHING  # The calls themselves have their results.
    return _without_prompt(texts[0] if texts else "") or _prompt(message, parts, texts)


def _plain_prompt(part: Part) -> str | None:
    """Return the part's text if nothing in it needs a closer look, as is usual."""
    text = part.text
    if not text or part.function_response or part.inline_data or text.startswith(_OPENINGS):
        return None
    is_plain = _HOOK_CONTEXT not in text and _REFERENCES not in text and _LAST_CHANCE not in text
    return text.strip() if is_plain else None


def _without_prompt(text: str) -> UserText | None:
    if text.startswith(_INJECTED):
        return _NOTHING
    if text.startswith(_CONTEXTS):
        return UserText("context", text)
    if text.startswith(_SUMMARIES) and "</state_snapshot>" in text:
        return UserText("summary", text)
    if text.startswith(_LOOP):
        return UserText("notice", "Gemini CLI told the agent that it seems to be in a loop", text)
    if _LAST_CHANCE in text[:200] and "`complete_task`" in text:
        return UserText("notice", "Gemini CLI told the subagent to finish", text)
    if text.startswith(_BACKGROUND):
        return UserText("notice", "A background command ended", tagged(text, "background_output"))
    if ran := _SHELL_COMMAND.match(text):
        return UserText("command", f"! {ran[1]}", ran[2])
    return None


def _prompt(message: Message, parts: list[Part], texts: list[str]) -> UserText:
    whole = "".join(texts)
    sent = whole.partition(_REFERENCES)[0]
    added = tagged(whole, "hook_context")
    if added:  # A hook's words go before the prompt or after it.
        before, _, rest = sent.partition(_HOOK_CONTEXT)
        sent = before + rest.partition("</hook_context>")[2]
    text, images = (text_of(message.display_content) or sent).strip(), images_in(parts)
    return UserText("prompt", text, added or None, images) if text or images else _NOTHING


def images_in(parts: Sequence[Part]) -> list[Image]:
    blobs = (part.inline_data for part in parts if part.inline_data)
    return [Image(it.mime_type, it.data) for it in blobs if it.mime_type.startswith("image/")]


def workspace_in(context: str) -> str | None:
    """Return the working folder that the opening message names."""
    named = _WORKSPACE.search(context)
    return named[1] if named else None


def task_in(message: Message) -> str:
    """Return what a subagent was asked, without the memory and the wording around that."""
    last = text_of(parts_of(message.content)[-1:])
    return tagged(last, "objective") or tagged(last, "question") or last
