"""What the text of a `user` record is. Most of it was not typed by the user.

A marker counts only at the start of the text, since a prompt or an output may quote one. The hook
uses this too, so it imports nothing slow.
"""

import re
from typing import Literal, NamedTuple

from traceviz.agents.markup import tagged

Meaning = Literal[
    "prompt",
    "command",
    "output",
    "task",  # A background task has ended.
    "message",  # From a teammate, another agent or Claude Code itself.
    "hook",
    "blocked",  # A hook has stopped the prompt before it.
    "interrupt",
    "injected",
]

_CONTEXT = r"(?s)\s*<(system-reminder|ide_\w+|local-command-caveat|[\w-]+-hook)>(.*?)</\1>"
_OUTPUT_TAGS = ("local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr")
_OUTPUT_MARKS = tuple(f"<{tag}>" for tag in _OUTPUT_TAGS)
# A line or two of Claude Code's own may lead these in.
_TASK = r"(?:\[SYSTEM NOTIFICATION[^<]{0,800})?<(?:task|agent|bash)-notification>"
_MESSAGE = (
    r"(?:[^\n<]{0,80} sent a message[^\n<]{0,80}:\s*)?"
    r"<(?:teammate-message|cross-session-message|agent-message|channel)[ >]([^>]{0,300})"
    r"|(?:Another Claude session|The coordinator) sent a message"
)
_HOOK = r"([\w:]+) (?:operation blocked by hook|hook (?:feedback|blocking error|error))[^\n]*:"
_BLOCKED = r"Operation (?:stopped|blocked) by hook|UserPromptSubmit operation blocked by hook"
_UNKNOWN_COMMAND = r"Unknown (?:skill|slash command|command): \S+\s*$"
_SAID = r"(?s)(?:The user doesn't want to |Permission for ).{0,400}?[Tt]he user said:\s*(.+)"
# Claude Code writes this in the user's name when they choose to talk a question over.
_CLARIFYING = "The user wants to clarify these questions."
# In that text, the answer to each question that they had got to.
_ANSWER_SO_FAR = r'(?s)"\n  Answer: (.*?)(?=\n- "|$)'

# Claude Code writes this prompt when a plan is approved with a fresh context.
PLAN_PROMPT = "Implement the following plan:"


class UserText(NamedTuple):
    meaning: Meaning
    text: str = ""
    detail: str | None = None
    failed: bool = False


def interpret(texts: list[str], origin: str | None = None) -> UserText:
    """Say what the texts of one record are. `origin` is the sender that the record names."""
    text = "\n\n".join(filter(None, (split_context(each)[1] for each in texts)))
    # A command that expands into a prompt leads with its message; a local one, with its name.
    if text.startswith(("<command-message>", "<command-name>")):
        name = tagged(text, "command-name") or tagged(text, "command-message")
        command = f"/{name.removeprefix('/')} {tagged(text, 'command-args')}".strip()
        return UserText("prompt" if text.startswith("<command-message>") else "command", command)
    if text.startswith("<bash-input>") or origin == "bash":
        return UserText("command", f"! {tagged(text, 'bash-input') or text}")
    if text.startswith("<user-memory-input>"):
        return UserText("command", f"# {tagged(text, 'user-memory-input')}")
    if text.startswith(_OUTPUT_MARKS):
        outputs = (tagged(text, tag) for tag in _OUTPUT_TAGS)
        return UserText("output", detail="\n".join(filter(None, outputs)))
    if text.startswith("[Request interrupted by user"):
        return UserText("interrupt", "Interrupted by the user")
    if (texts and not text) or text.startswith("Caveat: The messages below were generated"):
        return UserText("injected")
    return UserText("prompt", text) if origin == "human" else _sent_by_another(text, origin)


def _sent_by_another(text: str, origin: str | None) -> UserText:
    if re.match(_TASK, text):
        summary = tagged(text, "summary") or "A background task ended"
        return UserText("task", summary, tagged(text, "result"), tagged(text, "status") == "failed")
    if re.match(_BLOCKED, text):
        return UserText("blocked", text.partition("\n")[0], text, True)
    if hook := re.match(_HOOK, text):
        return UserText("hook", hook[1], text[hook.end() :].strip())
    if re.match(_UNKNOWN_COMMAND, text):
        return UserText("message", text.strip(), None, True)
    if (message := re.match(_MESSAGE, text)) or origin is not None:
        named = message and re.search(r'(?:_id|from|source)="([^"]+)"', message[1] or "")
        sender = named[1] if named else origin or "a teammate"
        return UserText("message", f"A message from {sender}", text)
    return UserText("prompt", text)


def split_context(text: str) -> tuple[list[tuple[str, str]], str]:
    """Return the tags and content of what was put in front of the text, and the rest."""
    contexts, start = [], 0
    while text[start : start + 40].lstrip()[:1] == "<":
        if (context := re.compile(_CONTEXT).match(text, start)) is None:
            break
        contexts.append((context[1], context[2].strip()))
        start = context.end()
    return contexts, text[start:].lstrip() if start else text


def words_in_refusal(output: str) -> tuple[str, Literal["refusal", "answer"]]:
    """Return what the user said when they refused a call, if anything, and how it came."""
    said = re.match(_SAID, output)
    words = said[1].partition("<system-reminder>")[0].strip() if said else ""
    if words.startswith(_CLARIFYING):
        return "\n\n".join(re.findall(_ANSWER_SO_FAR, words)), "answer"
    return words, "refusal"
