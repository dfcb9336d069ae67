"""Reading a run once, for everything that the index holds of it."""

from datetime import UTC, datetime
from importlib import import_module

import msgspec

from traceviz.analysis.overview.feed import LatestEntries
from traceviz.analysis.overview.journal import Journal, Notes
from traceviz.digests.digest import Digest, PackedHistory
from traceviz.digests.digest_builder import ROWS_HELD, DigestBuilder
from traceviz.errors import SourceError, StoreError
from traceviz.index.held_run import HeldRun
from traceviz.index.parts import PARTS
from traceviz.index.records import DIGEST, FACTS, FEEDS, Facts, Reading, Stamp
from traceviz.model.times import epoch_ms
from traceviz.run import Run
from traceviz.sources.signature import Replaced
from traceviz.sources.tail import tail_of
from traceviz.text import mend, mend_all

_TRIES = 3


def read_run(stamp: Stamp) -> Reading:
    """Return a run's blocks, or none if it is gone. For an unreadable one, its digest says why."""
    for _ in range(_TRIES):
        try:
            return Reading(stamp, _blocks_of(stamp), stamp.signature is not None)
        except Replaced:
            continue
        except FileNotFoundError:
            return Reading(stamp, {}, is_lasting=False)
        except (OSError, SourceError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            may_pass = isinstance(error, OSError | StoreError)
            return unreadable(stamp, cause.lower(), is_lasting=not may_pass)
        except Exception as error:  # One odd run must not stop the others.
            return unreadable(stamp, type(error).__name__)
    return unreadable(stamp, "it keeps being rewritten")


def unreadable(stamp: Stamp, cause: str, *, is_lasting: bool = False) -> Reading:
    digest = Digest(
        stats=Run(tail_of(stamp.path), issue_id=stamp.id).summary(),
        error=mend(f"cannot be read: {cause}"),
        modified_ms=stamp.signature.modified_ns // 1_000_000 if stamp.signature else 0,
    )
    feeds = PackedHistory.of(LatestEntries(), Notes([], 0))
    blocks = {DIGEST: encode(digest), FEEDS: encode(feeds), FACTS: encode(Facts())}
    return Reading(stamp, blocks, is_lasting)


def encode(record: msgspec.Struct) -> bytes:
    """Return it in MessagePack, which has no lone surrogates and no number beyond 64 bits."""
    try:
        return msgspec.msgpack.encode(record)
    except (UnicodeEncodeError, OverflowError):
        plain = msgspec.to_builtins(record, builtin_types=[bytes])
        return msgspec.msgpack.encode(_storable(plain))


def _storable(value: object) -> object:
    if isinstance(value, dict):
        return {mend_all(key): _storable(it) for key, it in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_storable, value))
    if type(value) is int:
        return max(-(2**63), min(value, 2**64 - 1))
    return mend(value) if isinstance(value, str) else value


def _blocks_of(stamp: Stamp) -> dict[str, bytes]:
    run = HeldRun(stamp)
    builder = DigestBuilder(run.timeline, Journal(), trims=False)
    run.analysis = builder.analysis
    for step in run.steps():
        # The rules need a subagent's work in its place, so a run with such files waits for its end.
        if builder.rows_waiting >= ROWS_HELD and not run.subagent_files:
            list(builder.add_new_events(run.bodies))
        step()
    if run.parser.agent is not None:
        list(builder.add_new_events(run.bodies))
    stream, now = run.parser.stream, datetime.now(UTC)
    digest = builder.digest_of(run, stream.refusal if stream.has_refused else None, now)
    feeds = PackedHistory.of(builder.feed, builder.notes(None if run.stale else now))
    blocks = {DIGEST: encode(digest), FEEDS: encode(feeds)}
    if digest.error or run.parser.agent is None:
        return blocks | {FACTS: encode(Facts())}
    parts = {name: import_module(module).extract(run) for name, module in PARTS.items()}
    if not run.tail.is_intact():  # Bodies were read again, by their position.
        raise Replaced
    return blocks | parts | {FACTS: encode(facts_of(run, list(parts)))}


def facts_of(run: Run, parts: list[str]) -> Facts:
    """Return what a run is filtered by. Its analysis must have seen all of its events."""
    timeline = run.timeline
    findings = run.analysis.findings(None if run.stale else datetime.now(UTC))
    return Facts(
        first_ms=epoch_ms(timeline.started_at) or run.modified_ms,
        last_ms=epoch_ms(timeline.last_at) or run.modified_ms,
        models=sorted({it.model for it in timeline.requests.all if it.model}),
        files=sorted({it.path for it in run.changes}),
        finding_kinds=sorted({it.kind for it in findings if it.severity != "info"}),
        moves=[(it.old_path, it.path) for it in run.changes if it.old_path],
        parts=parts,
    )
