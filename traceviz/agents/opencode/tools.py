"""What OpenCode's tools do, and what their errors mean."""

import re

from traceviz.model.updates import WaitReason

SPAWNING_TOOLS = ("task",)
# These return only once a person has answered.
WAITING_TOOLS: dict[str, WaitReason] = {"question": "question", "plan_exit": "plan"}

_TOOLS_BY_KIND = {
    "read": ("read",),
    "edit": ("edit", "multiedit", "write", "patch", "apply_patch"),
    "search": ("grep", "glob", "list", "lsp"),
    "execute": ("bash", "shell"),
    "fetch": ("webfetch", "websearch", "codesearch"),
    "think": (*SPAWNING_TOOLS, "todowrite", "todoread"),
    "switch_mode": ("plan_enter", "plan_exit"),
}
_KINDS = {tool: kind for kind, tools in _TOOLS_BY_KIND.items() for tool in tools}

REFUSAL = re.compile(
    r"(?:Error: )?The user (?:(?P<rule>has specified a rule which prevents)|dismissed this question"
    r"|rejected permission(?:[^\n]{0,80}? with the following feedback: (?P<words>.*))?)",
    re.DOTALL,
)
# The note that ends the output of a command that was stopped. Such a command has no exit code.
STOPPED = re.compile(r"<\w*metadata>[^<]*(?:User aborted the command|terminated command after)")


def kind_of(tool: str) -> str:
    """Return the tool's kind, in the words of the Agent Client Protocol."""
    return _KINDS.get(tool, "other")


def stops_the_turn(error: str) -> bool:
    """Return whether it is a person's refusal with no words. The agent goes on after others."""
    refusal = REFUSAL.match(error)
    return refusal is not None and not (refusal["rule"] or refusal["words"])
