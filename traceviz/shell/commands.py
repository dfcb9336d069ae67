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
_SQL_CLIENT = re.compile(r"(?:docker [^'\"|;&]*? )?(?:psql|mysql|sqlite3|mongo\w*) ")
_INNER_SHELL = re.compile(r"""(?:/\S*/)?(?:ba|z)?sh -l?c (?:'([^']*)'|"([^"]*)")""")
# The words that only say where a command runs: in a container, or in one package of many.
_LAUNCHER = re.compile(
    r"^docker(?:[ -]compose)? (?:exec|run) (?:-[evwu] \S+ |-\S+ )*\S+ "
    r"|^(?:pnpm|yarn|npm) (?:--filter|-F|workspace|--workspace|--prefix) \S+ "
)
_SEPARATOR = re.compile(r"&&|\|\||[;|\n]")
_HIDES_STATUS = re.compile(r"[|;\n]")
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
    r"\b(?:build|check|lint|make|tsc|mypy|pyright|ruff|eslint|clippy|vet|mvnw?|gradlew?|typecheck"
    r"|verify|compile|cmake|ninja|gcc|clang|javac|rustc)\b"
)
_LINTS = re.compile(
    r"lint|\b(?:tsc|mypy|pyright|ruff|flake8|clippy|vet|typecheck|rubocop|shellcheck|pre-commit)\b"
)
# Maven's `install` builds and tests, and the word after `-k` or `-t` is a test's name.
_INSTALLS = re.compile(
    r"^(?!\S*mvnw? ).*(?<!-[kt]) (?:install|add|uninstall)(?!\S)| --(?:version|help)\b"
)


class Command(NamedTuple):
    # The command without the filters that only trim its output.
    core: str
    check: Check | None
    # Whether a linter or a type checker is among its steps.
    lints: bool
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
    code = _code_of(text)
    steps = steps_of(code)
    working = [step for step in steps if not _only_looks(step)]
    heads, last = _heads(working), steps[-1] if steps else ""
    check = _check_among(heads)
    return Command(
        core,
        check,
        lints=any(map(_LINTS.search, heads)),
        only_looks=not working,
        only_waits=all(_program(step) == "sleep" for step in steps),
        writes=check is None and any(map(_WRITES.search, steps)),
        searches=_program(last) in _SEARCHES or last.startswith("git grep"),
        hides_status=bool(working) and bool(_HIDES_STATUS.search(code)),
    )


def runs_tests(text: str) -> bool:
    """Return whether a line runs tests. Most name none, and are not parsed."""
    return bool(_TESTS.search(text)) and parse_command(text).check == "test"


def hidden_check_in(text: str) -> Check | None:
    """Return the sort of check in a line whose exit code may be another program's."""
    command = parse_command(text) if _HIDES_STATUS.search(text) else None
    return command.check if command and command.hides_status else None


def steps_of(text: str) -> list[str]:
    """Return the simple commands of a line. SQL in quotes is kept, and other quoted text is not."""
    code = text[:_MAX_CHARS] if _SQL_CLIENT.match(text) else _code_of(text)
    return [_unwrapped(step) for step in _SEPARATOR.split(code) if step.strip()]


def _code_of(text: str) -> str:
    """Return a command line without its data: what is quoted, or follows `<<`."""
    text = text[:_MAX_CHARS]
    if inner := _INNER_SHELL.match(text):
        text = f"{inner[1] or inner[2] or ''}{text[inner.end() :]}"
    return _QUOTED.sub("''", text).partition("<<")[0]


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


def _heads(steps: list[str]) -> list[str]:
    """Return the first words of the steps that may be checks. Later arguments can be anything."""
    return [
        " ".join(step.split()[:4])
        for step in (_LAUNCHER.sub("", it) for it in steps)
        if _program(step) not in _NEVER_CHECKS and not _INSTALLS.search(step)
    ]


def _check_among(heads: list[str]) -> Check | None:
    if any(map(_TESTS.search, heads)):
        return "test"
    return "build" if any(_BUILDS.search(it) or _LINTS.search(it) for it in heads) else None
