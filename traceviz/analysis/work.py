"""What a run got done."""

from traceviz.analysis.actions import Action
from traceviz.analysis.report import Work
from traceviz.timeline.patches import line_counts
from traceviz.timeline.spending import Spending
from traceviz.timeline.stats import Cost


class WorkDone:
    def __init__(self) -> None:
        self._read: set[str] = set()
        self._changed: set[str] = set()
        self._added = self._removed = 0

    def add(self, action: Action) -> None:
        if action.failed:
            return
        if action.call.changes_files:
            self._changed.update(action.call.paths or filter(None, [action.path]))
        elif action.call.tool_kind == "read" and action.path:
            self._read.add(action.path)
        for added, removed in map(line_counts, action.diffs):
            self._added += added
            self._removed += removed

    def report(self, spending: Spending, actions: int, lost_ms: int | None) -> Work:
        usage, cost = spending.usage, spending.cost
        hit_rate = None
        if usage and usage.input and usage.cached_read is not None:
            hit_rate = round(usage.cached_read / usage.input, 3)
        return Work(
            actions=actions,
            files_read=len(self._read),
            files_changed=len(self._changed),
            lines_added=self._added,
            lines_removed=self._removed,
            cache_hit_rate=hit_rate,
            cost=Cost(amount=cost[0], currency=cost[1]) if cost else None,
            time_lost_ms=lost_ms,
        )
