"""The events of a run that changed a file, each with the request that led to it."""

from traceviz.history.entries import RunEntry
from traceviz.history.filters import Filters
from traceviz.history.search.part import Change, unpack
from traceviz.history.search.results import Match
from traceviz.model.events import PREVIEW_CHARS
from traceviz.model.times import iso_time_of
from traceviz.text import one_line


def changes_to_file(run: RunEntry, data: bytes, filters: Filters) -> list[Match]:
    """Return the changes to the file of the filters, in the order that they were made."""
    return [
        _match(change, run.stats.workspace)
        for change in unpack(data).changes()
        if change.session not in run.sessions_elsewhere
        and any(filters.admits_file(it, run) for it in (change.path, change.old_path) if it)
    ]


def _match(change: Change, workspace: str | None) -> Match:
    def short(path: str) -> str:
        return path.removeprefix(f"{workspace}/").removeprefix(f"{workspace}\\")

    snippet = short(change.path)
    if change.old_path:
        snippet = f"{short(change.old_path)} -> {snippet}"
    if change.lines:
        snippet += " +{} -{}".format(*change.lines)
    prompt = change.prompt
    return Match(
        event_id=change.event_id,
        snippet=one_line(snippet),
        place="change",
        tool=change.tool,
        timestamp=iso_time_of(change.time_ms),
        prompt=prompt and one_line(prompt) + ("…" if len(prompt) >= PREVIEW_CHARS else ""),
        prompt_event_id=change.prompt_id,
    )
