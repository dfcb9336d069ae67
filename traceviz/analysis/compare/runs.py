"""A run that is ready to be compared, and a mask for what only says where and when it ran."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from traceviz.model.diagnosis import Diagnosis
from traceviz.model.events import Event, Turn
from traceviz.model.stats import Stats
from traceviz.timeline.bodies import Bodies

# A shorter id, such as `7`, would match text that has nothing to do with it.
_SHORTEST_ID = 4
# Narrower than the mask for outputs: `sleep 5s` and `/tmp/a.py` are part of what an action does.
_VOLATILE = re.compile(
    r"\b(?:\d{4}-\d\d-\d\d[T _]\d\d[:-]\d\d(?:[:.-]\d+)*(?:Z|[+-]\d\d:?\d\d)?|\d\d:\d\d:\d\d"
    r"|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{12,}"
    r"|(?:toolu_|call_|tmp\.?)(?=\w*[0-9A-Z])\w{8,})\b"
)


class ComparedRun(NamedTuple):
    stats: Stats
    diagnosis: Diagnosis
    # The top-level events.
    events: Sequence[Event]
    bodies: Bodies

    @property
    def currency(self) -> str | None:
        return self.stats.cost.currency if self.stats.cost else None


class Mask:
    """Takes one run's workspaces, ids and times out of text."""

    def __init__(self, run: ComparedRun) -> None:
        turns = [event for event in run.events if isinstance(event, Turn)]
        folders = {run.stats.project, *(turn.workspace for turn in turns)}
        ids = {run.stats.issue_id, run.stats.identifier, *(turn.session for turn in turns)}
        places = _any_of({folder.rstrip("/\\") for folder in folders if folder})
        names = _any_of({each for each in ids if each and len(each) >= _SHORTEST_ID})
        self._places = re.compile(rf"(?<![\w.-])(?:{places})(?:[/\\](?=[\w.*])|[/\\]?(?![\w-]))")
        self._names = re.compile(rf"(?<![^\W_])(?:{names})(?![^\W_])")

    def relative(self, text: str) -> str:
        """Make each path inside the workspace relative, and the workspace itself a dot."""

        def shorten(found: re.Match[str]) -> str:
            goes_on = found[0][-1] in "/\\" and text[found.end() : found.end() + 1].strip(" \n'\"")
            return "" if goes_on else "."

        return self._places.sub(shorten, text)

    def __call__(self, text: str) -> str:
        return _VOLATILE.sub("#", self._names.sub("#", self.relative(text)))


def _any_of(texts: set[str]) -> str:
    """Return a pattern for any of the texts, longest first. With none, it matches nothing."""
    return "|".join(map(re.escape, sorted(texts - {""}, key=len, reverse=True))) or "(?!)"
