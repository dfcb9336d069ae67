"""The filters that every question to the history shares."""

from msgspec import Struct

from traceviz.history.entries import RunEntry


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

    def admits(self, run: RunEntry) -> bool:
        stats = run.stats
        named = (
            (self.project, [stats.project]),
            (self.branch, [stats.branch]),
            (self.agent, [stats.agent]),
            (self.model, run.models),
            (self.file, run.files),
            (self.finding, run.finding_kinds),
        )
        return self.overlaps(run.first_ms, run.last_ms) and all(
            wanted is None or any(wanted.casefold() in (it or "").casefold() for it in names)
            for wanted, names in named
        )

    def overlaps(self, first_ms: int, last_ms: int) -> bool:
        is_early = self.since_ms is not None and last_ms < self.since_ms
        return not is_early and (self.until_ms is None or first_ms < self.until_ms)
