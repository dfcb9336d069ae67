"""The steps of a command line, as they were typed and by name."""

import re
from functools import lru_cache
from typing import NamedTuple

from traceviz.shell.commands import Command, parse_command, steps_of

_NAME_WORDS = 3
# Quoted text is taken whole, so that a separator inside it splits nothing.
_STEP = re.compile(r"""(?:'[^']*'|"[^"]*"|\\\n|[<>]&|&>|[^;|&\n])+""")
_SUBCOMMAND = re.compile(r"[a-z][a-z_:-]*\d?|-m")
_PROGRAM = re.compile(r"[\w.+-]+")


class Step(NamedTuple):
    text: str
    # Its program and subcommands, such as `gh pr diff`.
    name: str
    command: Command

    @property
    def sort(self) -> str | None:
        """The sort of check that it is: `lint`, `test` or `build`."""
        return "lint" if self.command.lints else self.command.check


@lru_cache(maxsize=1024)
def steps_in(line: str) -> list[Step]:
    steps = []
    for text in _STEP.findall(line.partition("<<")[0]):
        command = parse_command(text.replace("\\\n", " "))
        if name := _name_of(command.core):
            steps.append(Step(command.core, name, command))
    return steps


def _name_of(step: str) -> str:
    bare = re.sub(r"^git -C \S+", "git", next(iter(steps_of(step)), ""))
    program, *arguments = bare.split() or [""]
    if not _PROGRAM.fullmatch(program.rpartition("/")[2]):
        return ""
    words = [program if program.startswith("./") else program.rpartition("/")[2]]
    # After git's subcommand come the names of branches and remotes.
    for word in arguments[: 1 if program == "git" else _NAME_WORDS - 1]:
        if not _SUBCOMMAND.fullmatch(word):
            break
        words.append(word)
    return " ".join(words)
