"""The shell command that takes a run's session up again in its agent."""

import re
import shlex

from traceviz.timeline.parser import Parser

# It comes from the file, so one that could pass for an option is refused.
_SESSION_ID = re.compile(r"\w[\w.:-]*", re.ASCII)


def resume_command(parser: Parser) -> str | None:
    """Return the command, after a `cd` to where the agent worked, since it resumes from there.

    Only an agent's own transcript has one: a trace can outlive the session, or come from elsewhere.
    """
    shared, folder = parser.stream.shared, parser.timeline.info.project
    if not (parser.agent and parser.reads_transcript) or shared.is_subagent:
        return None
    if not (shared.session and _SESSION_ID.fullmatch(shared.session)):
        return None
    if (words := parser.agent.resume_command(shared.session)) is None:
        return None
    command = shlex.join(words)
    # A Windows path is for a shell that quotes in another way.
    if folder and folder.startswith("/") and folder.isprintable():
        return f"cd {shlex.quote(folder)} && {command}"
    return command
