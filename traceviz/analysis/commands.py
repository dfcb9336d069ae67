"""Classifies a shell command by its words. No language or test runner is special."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Check = Literal["test", "build"]

_MAX_CHARS = 4000
# It starts only where the blanks do, so a long run of them is read once.
_REDIRECTION = re.compile(r"(?<!\s)\s*(?:2>&1|2>\s*/dev/null)")
_FILTER = re.compile(
    r"\s*\|&?\s*(?:tail|head|e?grep|rg|tee|cat|less|sed|awk|cut|wc|sort)\b[^|;&]*$"
)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_SEPARATOR = re.compile(r"&&|\|\||[;|\n]")
_WRAPPER = re.compile(r"(?:(?:\w+=\S*|sudo|env|time|timeout \S+|do|then|!|\()\s*)*")

_SEARCHES = {"grep", "egrep", "rg", "ag", "ack", "pgrep", "which", "test", "[", "diff", "cmp"}
_READ_ONLY = _SEARCHES | {
    *("cat", "ls", "head", "tail", "less", "wc", "find", "fd", "tree", "pwd", "cd", "echo", "nl"),
    *("printf", "sed", "awk", "sort", "uniq", "cut", "stat", "file", "ps", "date", "jq", "true"),
}
_READ_ONLY_GIT = re.compile(r"git (?:--?\S+ )*(?:status|diff|log|show|blame|grep|ls-files)\b")
_NEVER_CHECKS = _READ_ONLY | {
    *("git", "gh", "rm", "mv", "cp", "mkdir", "touch", "chmod", "kill", "pkill", "curl"),
}
_WRITES = re.compile(
    r"\bsed -\w*i|\bperl -\w*i|(?<![0-9&=-])>>?\s*(?!/dev/|/tmp/|&)[\w./~]|^(?:rm|mv|cp|patch) "
    r"|^git (?:apply|checkout|restore|revert|reset|stash|rm|mv)\b"
)
_TESTS = re.compile(
    r"(?<![a-z])(?:py|unit|vi|c|next)?tests?(?![a-z])|\b(?:jest|mocha|r?spec|phpunit|tox|nox|bats|prove)\b"
)
_BUILDS = re.compile(
    r"\b(?:build|check|lint|make|tsc|mypy|pyright|ruff|eslint|clippy|vet|mvn|gradlew?|typecheck"
    r"|verify|compile|cmake|ninja|gcc|clang|javac|rustc)\b"
)
_INSTALLS = re.compile(r"\b(?:install|add|uninstall|--version|--help)\b")


class Command(NamedTuple):
    # The command without the filters that only trim its output.
    core: str
    check: Check | None
    only_looks: bool
    only_waits: bool
    writes: bool
    # Whether it ends in a search, whose exit code 1 means that nothing matched.
    searches: bool
    # Whether the exit code may be another program's than the one that matters.
    hides_status: bool


@lru_cache(maxsize=4096)
def parse_command(text: str) -> Command:
    core = " ".join(_REDIRECTION.sub("", text).split())
    while len(core) <= _MAX_CHARS and (trimmed := _FILTER.sub("", core)) != core:
        core = trimmed
    # What is quoted, or follows `<<`, is data.
    code = _QUOTED.sub("''", text[:_MAX_CHARS]).partition("<<")[0]
    steps = [_unwrapped(step) for step in _SEPARATOR.split(code) if step.strip()]
    working = [step for step in steps if not _only_looks(step)]
    check, last = _check_among(working), steps[-1] if steps else ""
    return Command(
        core,
        check,
        only_looks=not working,
        only_waits=all(_program(step) == "sleep" for step in steps),
        writes=check is None and any(map(_WRITES.search, steps)),
        searches=_program(last) in _SEARCHES or last.startswith("git grep"),
        hides_status=bool(working) and bool(re.search(r"[|;\n]", code)),
    )


def _unwrapped(step: str) -> str:
    """Return the step without leading variables and wrappers such as `sudo`."""
    step = step.strip()
    rest = _WRAPPER.sub("", step, count=1)
    # `docker` only begins like `do`.
    return rest if step.removesuffix(rest).endswith((" ", "(")) else step


def _program(step: str) -> str:
    return step.partition(" ")[0].rpartition("/")[2]


def _only_looks(step: str) -> bool:
    return (
        _program(step) in _READ_ONLY or bool(_READ_ONLY_GIT.match(step))
    ) and not _WRITES.search(step)


def _check_among(steps: list[str]) -> Check | None:
    """Return the sort of check, if any, by each step's first words: arguments can be anything."""
    heads = [
        " ".join(step.split()[:4])
        for step in steps
        if _program(step) not in _NEVER_CHECKS and not _INSTALLS.search(step)
    ]
    if any(map(_TESTS.search, heads)):
        return "test"
    return "build" if any(map(_BUILDS.search, heads)) else None
