"""What a run got done."""

from traceviz.analysis.actions import Action
from traceviz.model.diagnosis import Work
from traceviz.timeline.timeline import Timeline


class WorkDone:
    def __init__(self) -> None:
        self._read: set[str] = set()

    def add(self, action: Action) -> None:
        call = action.call
        if call.tool_kind == "read" and action.path and not (action.failed or call.changes_files):
            self._read.add(action.path)

    def report(self, timeline: Timeline, actions: int, lost_ms: int | None) -> Work:
        usage, changes, hit_rate = timeline.requests.usage, timeline.changes.made(), None
        if usage and usage.input and usage.cached_read is not None:
            hit_rate = round(usage.cached_read / usage.input, 3)
        return Work(
            actions=actions,
            files_read=len(self._read),
            files_changed=len({change.path for change in changes}),
            lines_added=sum(change.added for change in changes),
            lines_removed=sum(change.removed for change in changes),
            cache_hit_rate=hit_rate,
            cost=timeline.context.cost,
            time_lost_ms=lost_ms,
        )
