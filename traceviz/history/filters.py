"""The filters that every question to the history shares."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from fnmatch import fnmatchcase
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from traceviz.errors import TracevizError
from traceviz.history.dates import period_ms
from traceviz.history.entries import RunEntry
from traceviz.history.paths import ends_with, full_path, is_same_file, normal

# What `parse_filters` takes. Each is also an option of the commands.
NAMES = ("since", "until", "project", "branch", "agent", "model", "file", "finding")

_Value = TypeVar("_Value")


class Filters(Struct, frozen=True, kw_only=True):
    """Which runs a question is about. One that is None lets every run through."""

    # In epoch milliseconds. `until_ms` itself is left out.
    since_ms: int | None = None
    until_ms: int | None = None
    project: str | None = None
    branch: str | None = None
    agent: str | None = None
    model: str | None = None
    file: str | None = None
    finding: str | None = None
    # The paths that the file had before or after a move, once `widened` has looked for them.
    other_paths: tuple[str, ...] = ()

    def admits(self, run: RunEntry) -> bool:
        stats = run.stats
        return (
            self.overlaps(run.first_ms, run.last_ms)
            and self._admits_project(run)
            and self._admits_branch(run)
            and (self.agent is None or _begins_a_word(self.agent, stats.agent, stats.format))
            and (self.model is None or any(map(self.admits_model, [*run.models, stats.model])))
            and (self.finding is None or self.finding in run.finding_kinds)
            and (self.file is None or any(self.admits_file(it, run) for it in run.files))
        )

    def overlaps(self, first_ms: int, last_ms: int) -> bool:
        is_early = self.since_ms is not None and last_ms < self.since_ms
        return not is_early and (self.until_ms is None or first_ms < self.until_ms)

    def admits_model(self, model: str | None) -> bool:
        return self.model is None or _is_part_of(self.model, model)

    def admits_file(self, path: str, run: RunEntry) -> bool:
        names = () if self.file is None else (self.file, *self.other_paths)
        return not names or any(is_same_file(it, path, run.stats.workspace) for it in names)

    def widened(self, runs: Collection[RunEntry]) -> "Filters":
        """Return the filters as they are meant in a history of these runs.

        A project or branch that is the whole name of none is taken as a part of a name, and a file
        is followed through its moves.
        """
        wide = self
        if self.project and not any(map(self._admits_project, runs)):
            wide = replace(wide, project=f"*{self.project}*")
        if self.branch and not any(map(self._admits_branch, runs)):
            wide = replace(wide, branch=f"*{self.branch}*")
        if self.file and not self.file.endswith(("/", "\\")):
            while found := wide._paths_across_moves(runs):
                wide = replace(wide, other_paths=(*wide.other_paths, *found))
        return wide

    def _paths_across_moves(self, runs: Collection[RunEntry]) -> set[str]:
        """Return the far ends of the moves of which only one end is known to be the file."""
        found = set()
        for run in runs:
            for move in run.moves:
                unknown = [path for path in move if not self.admits_file(path, run)]
                if len(unknown) == 1:
                    found.add(full_path(unknown[0], run.stats.workspace))
        return found.difference(self.other_paths)

    def _admits_project(self, run: RunEntry) -> bool:
        if self.project is None:
            return True
        wanted = normal(self.project)
        folders = (normal(it) for it in (run.stats.project, run.stats.workspace) if it)
        return any(
            ends_with(it, wanted) or it.startswith(f"{wanted}/") or _fits(it, f"*/{wanted}")
            for it in folders
        )

    def _admits_branch(self, run: RunEntry) -> bool:
        if self.branch is None:
            return True
        branch, wanted = (run.stats.branch or "").casefold(), self.branch.casefold()
        return bool(branch) and (branch == wanted or _fits(branch, wanted))


def _fits(name: str, pattern: str) -> bool:
    """Return whether the name fits a pattern in which only `*` is special."""
    return fnmatchcase(name, re.sub(r"[?[]", r"[\g<0>]", pattern))


def _is_part_of(wanted: str, *names: str | None) -> bool:
    """Compare without case or punctuation, so that `opus-4.5` finds `claude-opus-4-5`."""
    bare = _bare(wanted)
    return any(bare in _bare(name) for name in names if name)


def _begins_a_word(wanted: str, *names: str | None) -> bool:
    """Compare as `_is_part_of` does, but so that a short name is not found inside a longer one."""
    start = re.compile(rf"(?<![^\W_]){re.escape(_bare(wanted))}")
    return any(start.search(_bare(name)) for name in names if name)


def _bare(name: str) -> str:
    return re.sub(r"[\s._-]+", "-", name.casefold())


def parse_filters(given: Mapping[str, str | None], now: datetime | None = None) -> Filters:
    """Parse filters from their text, by name. An empty one is left out.

    Raises `TracevizError` with a line that names the bad one.
    """
    if unknown := [name for name in given if name not in NAMES]:
        raise TracevizError(f"{unknown[0][:40]!r} is not a filter; there are {', '.join(NAMES)}")
    texts = {name: text.strip() for name, text in given.items() if text and text.strip()}
    moment = now or datetime.now()

    def parsed(name: str, parse: Callable[[str], _Value]) -> _Value | None:
        try:
            return parse(texts[name]) if name in texts else None
        except TracevizError as error:
            raise TracevizError(f"--{name}: {error}") from None

    since_ms = parsed("since", lambda text: period_ms(text, moment)[0])
    until_ms = parsed("until", lambda text: period_ms(text, moment)[1])
    if since_ms is not None and until_ms is not None and since_ms >= until_ms:
        raise TracevizError(f"--since {texts['since']} is not before --until {texts['until']}")
    return Filters(
        since_ms=since_ms,
        until_ms=until_ms,
        project=parsed("project", _path),
        branch=texts.get("branch"),
        agent=texts.get("agent"),
        model=texts.get("model"),
        file=parsed("file", _path),
        finding=parsed("finding", _finding_kind),
    )


def _path(text: str) -> str:
    """Expand what only this machine can: `~`, `.`, and a path that climbs out of this folder."""
    if text in (".", "./") or text.split("/")[0] == "..":
        return os.path.abspath(text) + ("/" if text.endswith("/") else "")
    return os.path.expanduser(text)


def _finding_kind(text: str) -> str:
    from traceviz.analysis.rules import KINDS  # The rules are slow to import.

    for kind in KINDS:
        if _bare(kind) == _bare(text):
            return kind
    raise TracevizError(f"{text[:40]!r} is not a kind of finding; there are {', '.join(KINDS)}")
