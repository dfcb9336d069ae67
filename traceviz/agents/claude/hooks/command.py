"""The shell command that Claude Code is given, and how to know it again.

It does not depend on PATH, on the working folder or on a project's Python settings, and its
status is 0 even once traceviz or its interpreter is gone.
"""

import shlex
import sys
from itertools import dropwhile
from pathlib import Path, PureWindowsPath

from traceviz.agents.claude.hooks.entry import parse_options
from traceviz.capture.paths import encode_issue_id
from traceviz.errors import TracevizError

# -E ignores PYTHONPATH and its kin. -P keeps a project's own `json.py` from being imported.
_MODULE = ["-E", "-P", "-m", "traceviz", "hook"]
_NEVER_FAIL = " || exit 0"


def hook_command(trace_dir: Path | None, issue_id: str | None) -> str:
    words = [sys.executable, *_MODULE]
    if trace_dir is not None:
        words.append(f"--dir={trace_dir.absolute()}")
    if issue_id is not None:
        encode_issue_id(issue_id)  # A bad id is refused now, and not at every tool call.
        words.append(f"--issue={issue_id}")
    return shlex.join(words) + _NEVER_FAIL


def is_hook_command(command: str) -> bool:
    """Whether it runs `traceviz hook` and nothing else, whoever wrote it."""
    try:
        program, *arguments = _words(command.removesuffix(_NEVER_FAIL))
        if PureWindowsPath(program).stem != "traceviz":
            module, *arguments = dropwhile(lambda word: word.startswith("-"), arguments)
            if module != "traceviz" or f"-m {module}" not in command:
                return False
        parse_options(arguments[1:])
    except (ValueError, TracevizError):
        return False
    return arguments[:1] == ["hook"]


def _words(command: str) -> list[str]:
    """As `shlex.split`, but what leads to another command is a word of its own."""
    words = shlex.shlex(command, posix=True, punctuation_chars="();<>|&\n")
    words.whitespace, words.whitespace_split = " \t", True
    return list(words)
