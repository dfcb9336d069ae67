"""Which runs need a person: those that have gone silent, and those that are going round."""

from typing import Literal

from msgspec import Struct

from traceviz.live.digest import Digest
from traceviz.model.times import iso_time_of
from traceviz.text import roughly

SILENT_AFTER_S = 90.0


class Attention(Struct, rename="camel"):
    kind: Literal["loop", "silent"]
    reason: str
    since: str | None
    event_id: str | None


def attention_for(digest: Digest, now_ms: int, silent_after_s: float) -> list[Attention]:
    """A loop comes first: it goes on costing, and a slow round of it can be silent too."""
    if digest.stats.status != "running" or digest.error:
        return []
    found = []
    if loop := digest.loop:
        found.append(Attention("loop", loop.summary, iso_time_of(loop.since_ms), loop.event_id))
    if (quiet_ms := now_ms - digest.active_ms) >= 1000 * silent_after_s:
        activity = digest.activity
        awaited = (activity and activity.awaited) or "the model"
        reason = f"No line for {roughly(quiet_ms)}, waiting on {awaited}."
        event_id = activity.event_id if activity else None
        found.append(Attention("silent", reason, iso_time_of(digest.active_ms), event_id))
    return found
