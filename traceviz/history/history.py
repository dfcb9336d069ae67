"""`History`, the one way to ask about all of a user's runs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec

from traceviz.digests.copies import Copies
from traceviz.history.entries import RunEntry
from traceviz.history.filters import Filters
from traceviz.index.index import Index, Progress
from traceviz.index.records import DIGEST, FACTS, Facts, Outline
from traceviz.model.stats import Stats
from traceviz.pricing.costs import repriced
from traceviz.pricing.user_prices import usable_user_prices
from traceviz.sources.discovery import RunFile, runs_in, user_folders

_decode_outline = msgspec.msgpack.Decoder(Outline).decode
_decode_facts = msgspec.msgpack.Decoder(Facts).decode


@dataclass(eq=False, slots=True)
class _Indexed:
    issue_id: str
    path: str
    file: RunFile
    digest: Outline
    facts: Facts


class History:
    """The runs in some folders, as they were when it was opened. Any thread may open one."""

    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders
        # Why each run that is left out could not be read, by its path.
        self.unreadable: dict[str, str] = {}
        self._index = Index()
        self._indexed: dict[str, _Indexed] = {}
        self._entries: list[RunEntry] = []
        self._copies: list[RunEntry] = []

    @classmethod
    def open(cls, folders: list[Path] | None = None, progress: Progress = lambda _: None) -> Self:
        """Bring the index up to date with these folders, or with the user's own."""
        history = cls(folders or user_folders())
        history._load(progress)
        return history

    def runs(self, filters: Filters = Filters()) -> list[RunEntry]:  # noqa: B008 (It is frozen.)
        """Return the runs that pass the filters, newest first, and each session once."""
        return list(filter(filters.widened(self._entries).admits, self._entries))

    def copies(self) -> list[RunEntry]:
        """Return the files that `runs` leaves out, since others hold all of their sessions."""
        return list(self._copies)

    def parts(self, name: str, runs: Iterable[RunEntry]) -> Iterator[tuple[RunEntry, bytes]]:
        """Yield each run with its part of that name, one at a time, in the order given.

        A run that has vanished meanwhile may be left out.
        """
        asked = [run for run in runs if name in self._indexed[run.path].facts.parts]
        blocks = self._index.each(name, [self._indexed[run.path].file for run in asked])
        return ((run, it) for run, it in zip(asked, blocks, strict=True) if it is not None)

    def _load(self, progress: Progress) -> None:
        files = self._index.scan(lambda: runs_in(self.folders))
        found, copies = self._index.refresh(files, [FACTS], progress), Copies[_Indexed]()
        for file in (it for it in files if it.path in found):
            blocks = found[file.path]
            digest, facts = _decode_outline(blocks[DIGEST]), _decode_facts(blocks[FACTS])
            if digest.error:
                self.unreadable[file.path] = digest.error
            elif digest.stats.format:
                run = self._indexed[file.path] = _Indexed(file.id, file.path, file, digest, facts)
                copies.update(run, digest.sessions)
        prices = usable_user_prices()
        for run in sorted(self._indexed.values(), key=lambda it: (-it.facts.last_ms, it.issue_id)):
            run.digest.stats = repriced(run.digest.stats, prices)
            elsewhere = [part.session for part in copies.listed_elsewhere(run)]
            entry = entry_of(run.issue_id, run.path, run.digest.stats, run.facts, elsewhere)
            (self._entries if copies.is_listed(run) else self._copies).append(entry)


def entry_of(
    issue_id: str, path: str, stats: Stats, facts: Facts, sessions_elsewhere: list[str | None]
) -> RunEntry:
    return RunEntry(
        issue_id=issue_id,
        path=path,
        stats=stats,
        first_ms=facts.first_ms,
        last_ms=facts.last_ms,
        models=facts.models,
        files=facts.files,
        finding_kinds=facts.finding_kinds,
        moves=facts.moves,
        sessions_elsewhere=sessions_elsewhere,
    )
