"""A history of only the files that the user named. It is held in memory, and never indexed.

Such a file may be a pipe's copy, and has the id that the command gave it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple

from traceviz.errors import TracevizError
from traceviz.history.entries import RunEntry
from traceviz.history.filters import Filters
from traceviz.history.history import History
from traceviz.index.parts import PARTS
from traceviz.model.times import epoch_ms
from traceviz.run import Run
from traceviz.sources.signature import Signature, signature_of
from traceviz.sources.source import Source


class _ReadFile(NamedTuple):
    signature: Signature | None
    entry: RunEntry
    parts: dict[str, bytes]


class _HeldHistory(History):
    def __init__(self, files: Mapping[str, _ReadFile]) -> None:
        super().__init__([])
        self._files = files

    def runs(self, filters: Filters = Filters()) -> list[RunEntry]:  # noqa: B008 (It is frozen.)
        every = sorted((it.entry for it in self._files.values()), key=lambda run: -run.last_ms)
        return list(filter(filters.admits, every))

    def parts(self, name: str, runs: Iterable[RunEntry]) -> Iterator[tuple[RunEntry, bytes]]:
        return ((run, self._files[run.issue_id].parts[name]) for run in runs)


class NamedFiles:
    """Reads a file again only when it has changed."""

    def __init__(self) -> None:
        self._files: dict[str, _ReadFile] = {}

    def history(self, sources: Mapping[str, Source], progress: Callable[[float], None]) -> History:
        """Return the history of these runs, by id. One that cannot be read is left out."""
        files = {}
        for number, (issue_id, source) in enumerate(sources.items()):

            def note(done: float, before: int = number) -> None:
                progress((before + done) / len(sources))

            with suppress(TracevizError, OSError):
                path = source.path
                signature = signature_of(path, follow_symlinks=True) if path else None
                known = self._files.get(issue_id)
                if known is None or known.signature != signature:
                    run = Run.open(path or source, diagnose=True, progress=note)
                    parts = {name: import_module(it).extract(run) for name, it in PARTS.items()}
                    known = _ReadFile(signature, _entry(issue_id, source.name, run), parts)
                files[issue_id] = known
        self._files = files
        return _HeldHistory(files)


def _entry(issue_id: str, path: str, run: Run) -> RunEntry:
    findings, timeline = run.diagnosis().findings, run.timeline
    return RunEntry(
        issue_id=issue_id,
        path=path,
        stats=run.summary(),
        first_ms=epoch_ms(timeline.started_at) or run.modified_ms,
        last_ms=epoch_ms(timeline.last_at) or run.modified_ms,
        models=sorted({it.model for it in timeline.requests.all if it.model}),
        files=sorted({it.path for it in run.changes}),
        finding_kinds=sorted({it.kind for it in findings if it.severity != "info"}),
    )
