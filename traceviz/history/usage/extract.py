"""Makes a run's part of the index from its requests."""

from collections import defaultdict
from hashlib import blake2b
from typing import Any

from traceviz.digests.forks import fingerprint
from traceviz.digests.session_parts import is_unique
from traceviz.history.usage.batches import Batch, pack
from traceviz.model.requests import Request
from traceviz.model.times import epoch_ms
from traceviz.run import Run
from traceviz.text import mend
from traceviz.timeline.shares import recorded_shares

# The most that msgpack holds.
_MAX_COUNT = 2**63 - 1


def extract(run: Run) -> bytes:
    timeline, opening = run.timeline, _opening(run)
    shares = recorded_shares(timeline)
    lines: dict[tuple[Any, ...], list[tuple[Any, ...]]] = defaultdict(list)
    for request in dict.fromkeys([*timeline.requests.all, *shares]):
        usage, usd, source = request.usage, shares.get(request), "recorded"
        if not (usd or usage.total or usage.cached_read or usage.cached_write):
            continue
        if usd is None:
            usd, source = request.list_usd, "list"
        counts = (
            usage.input,
            usage.output,
            usage.cached_read or 0,
            usage.cached_write or 0,
            usage.unsplit,
            usage.cached_write_1h,
        )
        if max(counts) > _MAX_COUNT or min(counts) < -_MAX_COUNT:
            continue
        key = request.session, request.model, bool(request.time), None if usd is None else source
        time_ms = epoch_ms(request.time) or 0
        lines[key].append((time_ms, _fingerprint(request, opening), *counts, usd or 0.0))
    batches = []
    for (session, model, *rest), own in lines.items():
        columns = map(list, zip(*sorted(own), strict=True))
        batches.append(Batch(session and mend(session), model and mend(model), *rest, *columns))
    return pack(batches)


def _fingerprint(request: Request, opening: int) -> int:
    """A short id is shared only with a run that began with the same words in the same folder."""
    own = fingerprint(request)
    return own ^ opening if own and not is_unique(request.id) else own


def _opening(run: Run) -> int:
    timeline = run.timeline
    facts = timeline.info.project, [it.preview for it in timeline.first_prompts[:1]]
    return int.from_bytes(blake2b(ascii(facts).encode(), digest_size=8).digest())
