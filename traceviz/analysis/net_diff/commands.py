"""What a shell command does to files, as far as a net diff needs to know."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from traceviz.shell.file_changes import Step, steps_in

# Whether a command line is worth a closer look.
MAY_MATTER = re.compile(
    r"\b(?:sed|perl|mv|rm|cp|tee|git|patch|black|isort|autopep8|yapf|goimports|gofumpt|rubocop)\b"
    r"|fmt|format|fix|--write|(?<![\d&])>(?!&)"
)
_FORMATTER = re.compile(
    r"(?:\S*/)?(?:black|isort|rustfmt|ruff format|cargo fmt|go fmt|go mod tidy|terraform fmt)\b"
    r"|(?:\S*/)?(?:\w+fmt|gofumpt|goimports|prettier|clang-format|yapf|autopep8|rubocop)\b"
    r".* -[wiaA]\b"
    r"|(?!git |gh |echo |grep |rg ).* --(?:fix|write|in-place)\b"
    r"|(?:make|just|task|mise|npm|pnpm|yarn|bun|deno|mix|dart|dotnet) (?:run )?"
    r"(?:fmt|format|lint:fix)(?!\S)"
)
_LAUNCHER = re.compile(
    r"^(?:npx|bunx|uvx|xargs|(?:uv|poetry) run|(?:pnpm|bundle) exec|python3? -m) "
)
_ONLY_CHECKS = re.compile(r" --(?:check|diff|dry-run|cached|stat|help)\b")
_REVERTS = re.compile(r"git (?:restore|checkout|reset(?=.* --hard))(?!\S)")
_APPLIES = re.compile(
    r"git (?:apply|stash(?! (?:list|show))|revert|rebase|merge|pull)(?!\S)|patch "
)


class Effect(NamedTuple):
    """`format` and `revert` have a file, a folder or a wildcard as their path. `sweep` has none."""

    action: Literal["output", "write", "remove", "move", "format", "revert", "sweep"]
    path: str = ""
    old_path: str = ""


def effects_of(command: str, folder: str | None) -> Iterator[Effect]:
    for step in steps_in(command, folder):
        line = _LAUNCHER.sub("", " ".join(step.words[:40]))
        removes = line.startswith(("rm ", "git rm "))
        outputs = dict(step._replace(words=[]).touched())
        for path, old_path in step.touched():
            if old_path:
                yield Effect("move", path, old_path)
            elif path in outputs or line.startswith(("cp ", "tee ", "touch ")):
                yield Effect("output", path)
            else:
                yield Effect("remove" if removes else "write", path)
        if _ONLY_CHECKS.search(line):
            continue
        if _REVERTS.match(line):
            yield from _reverts(line, step)
        elif _FORMATTER.match(line) and not line.startswith("sed "):
            named = [path for path in _paths(step, 1) if posixpath.splitext(path)[1]]
            yield from [Effect("format", path) for path in named] or [Effect("sweep")]
        elif _APPLIES.match(line):
            yield Effect("sweep")
        elif removes or re.match(r"(?:sed|perl) (?:.* )?-\w*i", line):
            wildcards = [path for path in _paths(step, 1) if "*" in path]
            yield from (Effect("format", path) for path in wildcards)
        elif re.search(r"\b(?:sed|perl) -\w*i", line):  # As under `find -exec`.
            yield Effect("sweep")


def _reverts(line: str, step: Step) -> Iterator[Effect]:
    if line.startswith("git reset"):
        yield Effect("revert", "*")
    elif not re.search(r" -[bB]\b", line) and (" --staged" not in line or " --worktree" in line):
        yield from (Effect("revert", path) for path in _paths(step, 2))


def _paths(step: Step, skipped: int) -> list[str]:
    words = (word for word in step.words[skipped:] if word and not word.startswith("-"))
    return [posixpath.normpath(posixpath.join(step.folder or "", word)) for word in words]
