"""Gathers the mistakes of many runs into groups that have one cause."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from traceviz.history.entries import RunEntry
from traceviz.history.lessons.mistakes import Mistake

# The share of all their words that two corrections must have in common.
_LIKENESS = 0.55
_TYPED = ("correction", "reported_failure")


class Occurrence(NamedTuple):
    run: RunEntry
    mistake: Mistake

    @property
    def time_ms(self) -> int:
        """Its own time, or else its run's."""
        return self.run.last_ms if self.mistake.time_ms is None else self.mistake.time_ms


def recurring(occurrences: Iterable[Occurrence]) -> list[list[Occurrence]]:
    """Return the groups that span two runs or more, each in the order given."""
    groups = defaultdict[tuple[str, str], list[Occurrence]](list)
    wordings, said = {kind: _Wordings() for kind in _TYPED}, set()
    for occurrence in occurrences:
        mistake = occurrence.mistake
        cause = mistake.cause
        if mistake.kind in _TYPED:
            cause = wordings[mistake.kind].first_like(cause)
            # Two sentences of one message that say the same are one correction.
            if (key := (cause, occurrence.run.issue_id, mistake.event_id)) in said:
                continue
            said.add(key)
        groups[mistake.kind, cause].append(occurrence)
    return [group for group in groups.values() if len({it.run.issue_id for it in group}) > 1]


def still_true(groups: list[list[Occurrence]], runs: list[RunEntry]) -> list[list[Occurrence]]:
    """Leave out each missing path that some run of the same project has made since."""
    paths_by_name = defaultdict[str, list[tuple[RunEntry, str]]](list)
    for run in runs:
        for path in run.files:
            path = path.replace("\\", "/")
            paths_by_name[path.rpartition("/")[2]].append((run, f"/{path}"))

    def was_made(missed: Occurrence) -> bool:
        wanted = missed.mistake.cause.replace("\\", "/")
        return any(
            path.endswith(f"/{wanted}")
            and run.last_ms >= missed.time_ms
            and run.stats.project == missed.run.stats.project
            for run, path in paths_by_name[wanted.rpartition("/")[2]]
        )

    return [it for it in groups if it[-1].mistake.kind != "missing_path" or not was_made(it[-1])]


class _Wordings:
    """Matches each correction with the first that was worded much like it."""

    def __init__(self) -> None:
        self._firsts: dict[str, str] = {}
        self._sizes: dict[str, int] = {}
        self._by_word = defaultdict[str, list[str]](list)

    def first_like(self, wording: str) -> str:
        if wording not in self._firsts:
            self._firsts[wording] = self._closest(wording.split()) or self._add(wording)
        return self._firsts[wording]

    def _closest(self, words: list[str]) -> str | None:
        shared = Counter(first for word in words for first in self._by_word[word])
        likeness = {
            first: count / (len(words) + self._sizes[first] - count)
            for first, count in shared.items()
            if count > 1
        }
        closest = max(likeness, key=likeness.__getitem__, default=None)
        return closest if closest and likeness[closest] >= _LIKENESS else None

    def _add(self, wording: str) -> str:
        words = wording.split()
        self._sizes[wording] = len(words)
        for word in words:
            self._by_word[word].append(wording)
        return wording
