"""What a run is listed by: a title from its first telling words, and its repository."""

import re
from collections.abc import Iterable

# A prompt made only of these says nothing about the task.
_FILLER = {
    *("hi", "hello", "hey", "there", "yes", "yep", "no", "ok", "okay", "sure", "thanks", "please"),
    *("and", "continue", "go", "on", "ahead", "do", "it", "resume", "proceed", "again", "test"),
}
_BARE_COMMAND = re.compile(r"/[\w:.-]+")
# Where worktrees are kept: inside the repository, beside it, or in a tool's own folder.
_WORKTREE = re.compile(
    r"(?P<tool>.*[/\\]\.\w+[/\\]worktrees)[/\\][^/\\]+(?P<name>[/\\][^/\\]+)(?:[/\\].*)?"
    r"|(?P<repository>.+?)(?:[/\\](?:\.\w+[/\\]|\.)?|[.-])worktrees?[/\\].+"
)
_IN_A_HOME = re.compile(r"(?:[A-Za-z]:)?(?:[/\\](?:Users|home)[/\\][^/\\]+|/root)")


def title_from(prompts: Iterable[str]) -> str:
    """Return the first telling words of the prompts, after any bare command that came first."""
    lines = list(filter(None, map(_headline, prompts)))
    command = lines[0] if lines and _BARE_COMMAND.fullmatch(lines[0]) else None
    telling = next(filter(is_telling, lines), None)
    if command and telling:
        return f"{command} · {telling}"
    return telling or next(iter(lines), "")


def repository_of(folder: str) -> str:
    """Return the repository that a worktree belongs to, by its path; or else the folder itself."""
    found = _WORKTREE.fullmatch(folder) if "worktree" in folder else None
    if found is None:
        return folder
    home = found["repository"] or re.sub(r"[/\\]\.\w+[/\\]worktrees$", "", found["tool"])
    if not _IN_A_HOME.fullmatch(home):
        return home
    # A tool's folder in the user's home holds worktrees of many repositories.
    return found["tool"] + found["name"] if found["tool"] else folder


def _headline(prompt: str) -> str:
    """Return the first line. One that only leads in is joined to the next, or yields to it."""
    first, following, *_ = [*filter(None, map(str.strip, prompt.split("\n"))), "", ""]
    if not (first.endswith(":") and following) or following.startswith("```"):
        return re.sub(r"^#+ +", "", first)
    if heading := re.match(r"#+ +(?:Plan: *)?(.+)", following):
        return heading[1]
    return f"{first} {following.removeprefix('- ')}"


def is_telling(line: str) -> bool:
    words = re.findall(r"\w+", line.lower())
    return not (_BARE_COMMAND.fullmatch(line) or _FILLER.issuperset(words) or len(line) < 3)
