"""What the text of a `user` record is. Most of it was not typed by the user.

A marker counts only at the start of the text, since a prompt or an output may quote one.
"""

import re
from typing import Literal, NamedTuple

from traceviz.agents.markup import tagged

Meaning = Literal["prompt", "command", "output", "notification", "interrupt", "injected"]

_CONTEXT = re.compile(
    r"\s*<(system-reminder|ide_\w+|local-command-caveat|[\w-]+-hook)>.*?</\1>", re.DOTALL
)
_OUTPUT_TAGS = ("local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr")
_OUTPUT_MARKS = tuple(f"<{tag}>" for tag in _OUTPUT_TAGS)


class UserText(NamedTuple):
    meaning: Meaning
    text: str = ""
    detail: str | None = None
    failed: bool = False


def interpret(texts: list[str], origin: str | None) -> UserText:
    text = "\n\n".join(filter(None, map(_without_context, texts)))
    # A command that expands into a prompt leads with its message; a local one, with its name.
    if text.startswith(("<command-message>", "<command-name>")):
        name = tagged(text, "command-name") or tagged(text, "command-message")
        command = f"/{name.removeprefix('/')} {tagged(text, 'command-args')}".strip()
        return UserText("prompt" if text.startswith("<command-message>") else "command", command)
    if text.startswith("<bash-input>") or origin == "bash":
        return UserText("command", f"! {tagged(text, 'bash-input') or text}")
    if text.startswith(_OUTPUT_MARKS):
        return UserText(
            "output", detail="\n".join(filter(None, (tagged(text, t) for t in _OUTPUT_TAGS)))
        )
    if text.startswith("[Request interrupted by user"):
        return UserText("interrupt", "Interrupted by the user")
    if text.startswith("<task-notification>") and origin != "human":
        summary = tagged(text, "summary") or "A background task ended"
        return UserText(
            "notification", summary, tagged(text, "result"), tagged(text, "status") == "failed"
        )
    if (texts and not text) or text.startswith("Caveat: The messages below were generated"):
        return UserText("injected")
    if origin not in (None, "human") or text.startswith("<teammate-message"):
        return UserText("notification", f"A message from {origin or 'a teammate'}", text)
    return UserText("prompt", text)


def _without_context(text: str) -> str:
    start = 0
    while context := _CONTEXT.match(text, start):
        start = context.end()
    return text[start:].lstrip() if start else text
