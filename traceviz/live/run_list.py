"""The runs of a catalog, each session once. A `Library` is one that is kept current."""

from typing import Generic, TypeVar

from traceviz.digests.copies import Copies
from traceviz.index.index import Index, Progress
from traceviz.index.records import FEEDS, Stamp
from traceviz.live.catalogs import Catalog
from traceviz.live.digested_run import DigestedRun
from traceviz.pricing.user_prices import UserPrices, usable_user_prices
from traceviz.sources.discovery import RunFile

R = TypeVar("R", bound=DigestedRun)


class RunList(Generic[R]):
    """Holds the runs, and knows which are copies and forks of which."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        # Every file by its id, the copies of a listed run too.
        self.runs: dict[str, R] = {}
        self.copies = Copies[R]()
        self.error: str | None = None
        # Counts the changes to the runs and their digests.
        self.version = 0

    def listed(self) -> list[R]:
        """Return the runs without their copies, so that each session is there once."""
        return list(filter(self.copies.is_listed, self.runs.values()))

    def parent_of(self, fork: R) -> R | None:
        """Return the listed run that this one was forked or continued from, if it is here."""
        if not (session_id := fork.digest and fork.digest.stats.forked_from):
            return None
        found = self.copies.run_of(session_id) or self.runs.get(session_id)
        parent = self.copies.listed_for(found) if found else None
        return None if parent is fork else parent

    def newest_first(self) -> list[R]:
        return sorted(self.listed(), key=lambda listed: (-listed.modified_ms, listed.issue_id))

    def put(
        self, run: R, file: RunFile, blocks: dict[str, bytes] | None, prices: UserPrices
    ) -> None:
        """Add a run, with what the index has of it."""
        self.runs[file.id] = run
        self.version += 1
        if blocks:
            run.restore(Stamp.of(file), blocks, prices)
        self._note_sessions(run)

    def _note_sessions(self, listed: R) -> None:
        if self.catalog.recursive:  # Files that the user named are each listed.
            is_here = self.runs.get(listed.issue_id) is listed
            self.copies.update(listed, listed.sessions if is_here else [])


def load_runs(catalog: Catalog, progress: Progress) -> RunList[DigestedRun]:
    """Return the runs as they are now, having refreshed the index. It may raise `OSError`."""
    index, runs = Index(), RunList[DigestedRun](catalog)
    files = index.scan(catalog.scan)
    found = index.refresh(files, [FEEDS], progress)
    prices = usable_user_prices()
    for file in files:
        if file.path in found:
            runs.put(DigestedRun(file, catalog), file, found[file.path], prices)
    return runs
