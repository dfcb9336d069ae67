"""What a run got done."""

from traceviz.analysis.actions import Action
from traceviz.model.diagnosis import Work
from traceviz.pricing.costs import total_of
from traceviz.text import mend_all
from traceviz.timeline.changes import final_paths
from traceviz.timeline.timeline import Timeline


class WorkTracker:
    def __init__(self) -> None:
        self._read: set[str] = set()
        self._ran_programs = False

    def add(self, action: Action) -> None:
        call, command = action.call, action.command
        self._ran_programs |= bool(command and not (command.only_looks or command.only_waits))
        if call.tool_kind == "read" and action.file and not (action.failed or call.changes_files):
            self._read.add(action.file)

    def report(self, timeline: Timeline, actions: int, lost_ms: int | None) -> Work:
        usage, changes, hit_rate = timeline.requests.usage, timeline.changes.made(), None
        if usage and usage.input and usage.cached_read is not None:
            hit_rate = round(usage.cached_read / usage.input, 3)
        rows, paths = timeline.rows.all, final_paths(changes)
        by_commands = {it.path for it in changes if getattr(rows[it.event_row], "shell_writes", 0)}
        keys = {it.path: rows[it.event_row].file_key(it.path) for it in changes}
        return Work(
            actions=actions,
            files_read=len(self._read),
            files_changed=len({keys[it] for it in paths}),
            changed_by_commands=mend_all(sorted(paths & by_commands)),
            may_be_incomplete=self._ran_programs,
            lines_added=sum(change.added for change in changes),
            lines_removed=sum(change.removed for change in changes),
            cache_hit_rate=hit_rate,
            cost=timeline.context.cost,
            time_lost_ms=lost_ms,
            **total_of(timeline.requests.cost_breakdown()),
        )
