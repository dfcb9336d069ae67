"""A history of only the files that the user named. It is held in memory, and never indexed.

Such a file may be a pipe's copy, and has the id that the command gave it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib import import_module
from typing import NamedTuple

from traceviz.errors import TracevizError
from traceviz.history.entries import RunEntry
from traceviz.history.filters import Filters
from traceviz.history.history import History, entry_of
from traceviz.index.parts import PARTS
from traceviz.run import Run
from traceviz.sources.signature import Signature, signature_of
from traceviz.sources.source import Source


class _ReadFile(NamedTuple):
    signature: Signature | None
    entry: RunEntry
    parts: dict[str, bytes]


class _HeldHistory(History):
    def __init__(self, files: Mapping[str, _ReadFile], unreadable: dict[str, str]) -> None:
        super().__init__([])
        self.unreadable = unreadable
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
        files, unreadable = {}, {}
        for number, (issue_id, source) in enumerate(sources.items()):

            def note(done: float, before: int = number) -> None:
                progress((before + done) / len(sources))

            try:
                files[issue_id] = self._read(issue_id, source, note)
            except (TracevizError, OSError) as error:
                unreadable[source.name] = str(error)
        self._files = files
        return _HeldHistory(files, unreadable)

    def _read(self, issue_id: str, source: Source, progress: Callable[[float], None]) -> _ReadFile:
        signature = signature_of(source.path, follow_symlinks=True) if source.path else None
        if (known := self._files.get(issue_id)) and known.signature == signature:
            return known
        # It loads every rule, which a viewed file's first rows should not wait for.
        from traceviz.index.reading import facts_of

        run = Run.open(source.path or source, diagnose=True, progress=progress)
        run.diagnosis()  # The facts and the parts need the analysis to be complete.
        parts = {name: import_module(module).extract(run) for name, module in PARTS.items()}
        entry = entry_of(issue_id, source.name, run.summary(), facts_of(run, list(parts)), [])
        return _ReadFile(signature, entry, parts)
