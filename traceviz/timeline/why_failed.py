"""What a failed event's row says: its output's telling line, or else what can be told without."""

import re

from traceviz.agents.tool_inputs import command_of
from traceviz.model.events import Event, ToolCall
from traceviz.timeline.bodies import Body
from traceviz.timeline.error_line import telling_line

# A shell's own codes. One above 128 is a signal's number plus 128.
_MEANINGS = {
    124: "Timed out",
    126: "The command could not be run",
    127: "The command was not found",
    130: "Interrupted (SIGINT)",
    134: "Aborted (SIGABRT)",
    137: "Killed (SIGKILL)",
    139: "Crashed (SIGSEGV)",
    141: "Its reader closed the pipe (SIGPIPE)",
    143: "Terminated (SIGTERM)",
}
# Programs that answer "no" with exit code 1 and no words.
_ANSWERS = [
    (re.compile(rf"(?:{programs})(?:\s|$)"), answer)
    for programs, answer in (
        ("[ef]?grep|rg|git grep|pgrep|pkill", "Nothing matched"),
        ("diff|cmp|git diff", "There are differences"),
        ("which|command -v", "No such program was found"),
        (r"test|\[\[?", "The condition was false"),
        ("git config", "The setting is not set"),
    )
]
# An agent's own words to its model, which say no more than "refused".
_STOCK_REFUSAL = "The user doesn't want to "
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")


def why_failed(event: Event, body: Body) -> str | None:
    """Return one line on why an event failed. Only a notice or a refusal may get none."""
    output = body.output or ""
    is_refused = isinstance(event, ToolCall) and event.refused
    line = None if is_refused and output.startswith(_STOCK_REFUSAL) else telling_line(output)
    if line or not isinstance(event, ToolCall):
        return line
    if is_refused:
        return None
    if re.search(r"^FAIL$", output, re.MULTILINE):
        return "Tests failed, in a part of the output that was not recorded"
    command = command_of(body.data) or ""
    meaning = _MEANINGS.get(event.exit_code or 0)
    if not meaning and event.exit_code == 1:
        meaning = _answer_of(command)
    if meaning:
        return meaning
    if "2>/dev/null" in command.replace("> ", ">"):
        return "No error message: it was sent to /dev/null"
    said = re.sub(r"^Exit code -?\d+", "", output).strip()
    return "It gave no error message" if said else "It gave no output"


def _answer_of(command: str) -> str | None:
    """Return what exit code 1 means, if it can only have come from a program that answers so."""
    statement = re.split(r"[;\n]|\|\|", _QUOTED.sub("''", command).strip())[-1]
    steps = [step for step in statement.split("&&") if not step.strip().startswith("cd ")]
    if len(steps) != 1:
        return None
    last = steps[0].rpartition("|")[2].strip()
    return next((answer for program, answer in _ANSWERS if program.match(last)), None)
