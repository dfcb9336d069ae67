"""The files that a shell command changes, as far as its words tell.

A path with a variable or a wildcard cannot be told, and neither can what a program does by itself,
so the list may be incomplete. Scratch files in temporary folders are left out.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_MAX_CHARS = 8000
_MAY_WRITE = re.compile(r"\b(?:sed|perl|mv|rm|cp|tee|touch)\s|(?<![\d&])>(?!&| ?/dev/)")
_HEREDOC = re.compile(r"""<<-?\s*(['"]?)(\w+)\1([^\n]*)\n.*?(?:^\s*\2$|\Z)""", re.DOTALL | re.M)
_TOKEN = re.compile(
    r"""\#[^\n]*|\d?>&\d|[\d&]?>>?|<|&&|\|\||[;|&\n()]"""
    r"""|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;|&()<>'"\\])+""",
    re.DOTALL,
)
_SEPARATORS = {"&&", "||", ";", "|", "&", "\n", "(", ")"}
_LEADING = re.compile(r"\w+=.*|sudo|env|time|then|do|else|\{")
_UNTOLD = re.compile(r"[*?$`{\[]|^[~-]|^$")
_SCRATCH = ("/dev/", "/tmp/", "/private/", "/var/folders/", "/var/tmp/", "/proc/")

# A path, and the one that the file had before, if it was moved.
Touched = tuple[str, str | None]


@lru_cache(maxsize=256)
def files_changed_by(command: str, folder: str | None) -> tuple[Touched, ...]:
    """Return the files that the command line changes, when run in that folder."""
    if not _MAY_WRITE.search(command, 0, _MAX_CHARS):
        return ()
    found = (each for step in steps_in(command, folder) for each in step.touched())
    return tuple(dict.fromkeys(it for it in found if not is_scratch(it[0], folder)))


class Step(NamedTuple):
    """One simple command of a line: its words, where its output goes, and its folder if known."""

    words: list[str]
    targets: list[str]
    folder: str | None

    def touched(self) -> Iterator[Touched]:
        for path, old in (*((it, None) for it in self.targets), *_operands(self.words)):
            if whole := _resolved(path, self.folder):
                yield whole, old and _resolved(old, self.folder)


def steps_in(command: str, folder: str | None) -> Iterator[Step]:
    here: str | None = folder or ""
    for words, targets in _simple_commands(_HEREDOC.sub(r"\3", command[:_MAX_CHARS])):
        if words[:1] == ["cd"]:
            here = _resolved(words[-1], here) if len(words) > 1 else None
        else:
            yield Step(words, targets, here)


def _simple_commands(line: str) -> Iterator[tuple[list[str], list[str]]]:
    """Yield each command's words, and the files that its output is sent to."""
    words: list[str] = []
    targets: list[str] = []
    tokens = iter([*_TOKEN.findall(line.replace("\\\n", " ")), ";"])
    for token in tokens:
        if token in _SEPARATORS:
            yield words, [] if words[:1] in (["["], ["[["], ["if"]) else targets
            words, targets = [], []
        elif token.lstrip("12&") in (">", ">>", "<"):
            target = _unquoted(next(tokens, ""))
            targets += [] if token == "<" or target in _SEPARATORS else [target]
        elif token[0] != "#" and ">&" not in token[:3] and (words or not _LEADING.fullmatch(token)):
            words.append(_unquoted(token))


def _operands(words: list[str]) -> list[Touched]:
    if words[:2] in (["git", "mv"], ["git", "rm"]):
        words = [] if "--cached" in words else words[1:]
    program, *arguments = words or [""]
    flags = [word for word in arguments if word.startswith("-")]
    names = [word for word in arguments if word and not word.startswith("-")]
    if program in ("rm", "tee", "touch"):
        return [(name, None) for name in names]
    if program in ("mv", "cp") and len(names) > 1:
        *sources, target = names
        is_folder = len(sources) > 1 or target.endswith(("/", "."))
        moved = (
            (f"{target}/{posixpath.basename(it)}" if is_folder else target, it) for it in sources
        )
        return [(new, old if program == "mv" else None) for new, old in moved]
    if program in ("sed", "perl") and any(re.match(r"-\w*i|--in-place", it) for it in flags):
        scripts = max(1, sum(bool(re.fullmatch(r"-\w*e|-f|--expression", it)) for it in flags))
        return [(name, None) for name in names[scripts:]]
    return []


def _unquoted(word: str) -> str:
    return re.sub(r"""'([^']*)'|"([^"]*)"|\\(.)""", lambda it: it[it.lastindex or 0], word)


def _resolved(path: str, folder: str | None) -> str | None:
    """Return the whole path, or None if the word or its folder cannot be told."""
    if _UNTOLD.search(path) or (folder is None and not path.startswith("/")):
        return None
    return posixpath.normpath(posixpath.join(folder or "", path))


def is_scratch(path: str, workspace: str | None) -> bool:
    is_inside = bool(workspace) and path.startswith(f"{workspace}/")
    return f"{path}/".startswith(_SCRATCH) and not is_inside
