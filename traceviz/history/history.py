"""`History`, the one way to ask about all of a user's runs."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

from traceviz.errors import TracevizError
from traceviz.history.entries import RunEntry
from traceviz.history.filters import Filters
from traceviz.history.parts import parts_of
from traceviz.model.times import epoch_ms
from traceviz.run import Run
from traceviz.sources.discovery import runs_in, user_folders


class History:
    """The runs in some folders, as they were when it was opened. Any thread may open one."""

    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders
        self._entries: list[RunEntry] = []
        self._parts: dict[str, dict[str, bytes]] = {}

    @classmethod
    def open(
        cls, folders: list[Path] | None = None, progress: Callable[[float], None] = lambda _: None
    ) -> Self:
        """Bring the index up to date with these folders, or with the user's own."""
        history = cls(folders or user_folders())
        for file in runs_in(history.folders).values():
            with suppress(TracevizError):
                run = Run.open(file.path, diagnose=True)
                findings, timeline = run.diagnosis().findings, run.timeline
                entry = RunEntry(
                    issue_id=file.id,
                    path=file.path,
                    stats=run.summary(),
                    first_ms=epoch_ms(timeline.started_at) or run.modified_ms,
                    last_ms=epoch_ms(timeline.last_at) or run.modified_ms,
                    models=sorted({it.model for it in timeline.requests.all if it.model}),
                    files=sorted({it.path for it in run.changes}),
                    finding_kinds=sorted({it.kind for it in findings if it.severity != "info"}),
                )
                history._entries.append(entry)
                history._parts[file.id] = parts_of(run)
        return history

    def runs(self, filters: Filters = Filters()) -> list[RunEntry]:  # noqa: B008 (It is frozen.)
        """Return the runs that pass the filters, newest first, and each session once."""
        return sorted(filter(filters.admits, self._entries), key=lambda run: -run.last_ms)

    def parts(self, name: str, runs: Iterable[RunEntry]) -> Iterator[tuple[RunEntry, bytes]]:
        """Yield each run with its part of that name, one at a time, in the order given."""
        return ((run, self._parts[run.issue_id][name]) for run in runs)
