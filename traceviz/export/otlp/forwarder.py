"""Forwards a server's turns to a backend as they end, without holding up the event loop.

Only a trace that is being written has its events kept, as if someone were viewing it. So a big
file is read once when it comes to life, and after that an append costs its own bytes.
"""

import asyncio
import logging
import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from traceviz.agents.files import is_compressed
from traceviz.export.otlp.backend import REQUEST_BYTES
from traceviz.export.otlp.handover import Handover
from traceviz.export.otlp.live_spans import Delays, LiveSpans, SentSpans
from traceviz.export.otlp.outbox import Outbox
from traceviz.export.otlp.span_tree import first_time_ns
from traceviz.export.otlp.spans import Span
from traceviz.live.library import Library
from traceviz.live.listed_run import ListedRun
from traceviz.live.live_run import LiveRun
from traceviz.model.events import Event
from traceviz.sources.signature import Signature

_log = logging.getLogger("traceviz")

_TICK_S = 0.25
_STEP_S = 0.05
_CLOSING_S = 1.0


@dataclass(slots=True)
class _Remembered:
    """What is remembered of a trace while its events are not."""

    # The file when the server began.
    at_start: Signature | None = None
    sent: SentSpans = field(default_factory=SentSpans)
    # Its size, subagents included, and whether it had work open, when it was let go.
    left: tuple[int | None, bool] | None = None
    warned: bool = False


@dataclass(slots=True)
class _Active:
    hold: ExitStack
    changed_at: float
    changed: set[Event] = field(default_factory=set)
    spans: LiveSpans | None = None
    # The trace's size when it last had told of all its changes. Its own can be ahead of that.
    size: int | None = None


class Forwarder:
    """Queues spans for a library's runs. What the files hold when it is made is not sent."""

    def __init__(
        self, library: Library, outbox: Outbox, *, content: bool, delays: Delays | None = None
    ) -> None:
        self._library = library
        self._handover = Handover(library)
        self._outbox = outbox
        self._content = content
        self._delays = delays or Delays()
        self._known: dict[str, _Remembered] = {}
        self._active: dict[str, _Active] = {}
        self._work: Iterator[None] = iter(())
        with suppress(OSError):  # The library reports it.
            files = library.catalog.scan()
            self._known = {id: _Remembered(file.signature) for id, file in files.items()}
        library.background_jobs.append(self._run)

    def close(self) -> None:
        """Give the last turns a moment to go out once the server has stopped, and log any loss."""
        deadline = time.monotonic() + _CLOSING_S
        is_done = not self._advance(deadline)
        for issue_id in list(self._active):
            if is_done and (work := self._prepare(issue_id, closing=True)):
                self._work = work
                is_done = not self._advance(deadline)
        if not is_done:
            _log.warning("stopped before the last turns were forwarded")
        self._outbox.close(deadline - time.monotonic())

    async def _run(self) -> None:
        with self._library.listening(self._changed):
            while True:
                await asyncio.sleep(_TICK_S)
                for issue_id in list(self._active):
                    now = time.monotonic()
                    if work := self._prepare(issue_id, closing=False):
                        await self._run_in_thread(work)
                    self._release_if_idle(issue_id, now)

    def _changed(self, issue_id: str, changed: set[Event]) -> None:
        if active := self._active.get(issue_id):
            active.changed |= changed
            live = self._library.viewed(issue_id)
            active.size = live.run.size if live and live.run.progress >= 1 else None
        elif (listed := self._library.runs.get(issue_id)) and self._library.copies.is_listed(
            listed
        ):
            if self._has_news(listed):
                hold = ExitStack()
                hold.enter_context(self._library.viewing(issue_id))
                self._active[issue_id] = _Active(hold, time.monotonic())
            else:
                self._handover.note_old(listed)

    def _has_news(self, listed: ListedRun) -> bool:
        """Return whether a run has grown or gone stale. In a compressed file, no turn ends."""
        digest, signature = listed.digest, listed.signature
        if not (digest and signature and not is_compressed(listed.path)) or digest.error:
            return False
        known = self._known.setdefault(listed.issue_id, _Remembered())
        if known.left is None:
            return signature.size != (known.at_start.size if known.at_start else 0)
        size, was_open = known.left
        return digest.size != size or (digest.stale and was_open)

    def _prepare(self, issue_id: str, *, closing: bool) -> Iterator[None] | None:
        """Return the steps that a run needs, if any. None of them is taken here."""
        active, live = self._active[issue_id], self._library.viewed(issue_id)
        if not (live and live.is_loaded and _can_have_turns(live)):
            return None
        changed: list[Event] | set[Event] = active.changed
        active.changed = set()
        if active.spans is None or active.spans.timeline is not live.run.timeline:
            active.spans = self._spans_for(live)
            changed = live.run.timeline.rows.all[:]
        if changed:
            active.changed_at = time.monotonic()
        elif not active.spans.is_waiting:
            return None
        return self._steps(live, active.spans, changed, closing)

    def _spans_for(self, live: LiveRun) -> LiveSpans:
        known, now = self._known[live.issue_id], live.run.tail.signature
        if known.at_start and now and now.size < known.at_start.size:
            known.at_start = None  # It was replaced, so all of it is new.
        spans = LiveSpans(
            live.run.timeline,
            live.issue_id,
            known.sent,
            known.at_start.size if known.at_start else 0,
            self._delays,
            content=self._content,
        )
        if first_time_ns(spans.timeline) is None and live.summary.total_turns and not known.warned:
            known.warned = True
            _log.warning("%s: not forwarded, since it records no times", live.path)
        return spans

    def _steps(
        self, live: LiveRun, spans: LiveSpans, changed: list[Event] | set[Event], closing: bool
    ) -> Iterator[None]:
        bodies, stale, now = live.run.bodies, live.run.stale, time.monotonic()
        due_at = math.inf if closing else now
        listed = self._library.runs[live.issue_id]
        is_others = self._handover.test_for(listed, live.run.timeline)

        def steps() -> Iterator[None]:
            batch: list[Span] = []
            size = 0
            try:
                spans.note(changed, now)
                due = [group for group in spans.due(due_at, stale=stale) if not is_others(group)]
                self._handover.note_sent(listed, due)
                for span in spans.build(due, bodies, stale=stale):
                    if span and batch and size + span.size > REQUEST_BYTES:
                        self._outbox.put(batch)
                        batch, size = [], 0
                    if span:
                        batch.append(span)
                        size += span.size
                    yield
            except Exception as error:
                # One odd trace must not end the forwarding of the others.
                _log.warning("%s: turns were not forwarded: %s", live.path, type(error).__name__)
            if batch:
                self._outbox.put(batch)

        return steps()

    async def _run_in_thread(self, work: Iterator[None]) -> None:
        self._work = work
        while True:
            await self._library.throttle.wait_for_clients()
            if self._outbox.is_catching_up:
                await asyncio.sleep(_TICK_S)
            elif not await asyncio.to_thread(self._advance, time.monotonic() + _STEP_S):
                return

    def _advance(self, until: float) -> bool:
        """Go on with the work under way, and say whether any may be left."""
        return any(time.monotonic() >= until for _ in self._work)

    def _release_if_idle(self, issue_id: str, now: float) -> None:
        active, live = self._active[issue_id], self._library.viewed(issue_id)
        if live is not None:
            is_read = active.spans and active.spans.timeline is live.run.timeline
            is_hopeless = live.is_loaded and not _can_have_turns(live)
            is_done = is_hopeless or (is_read and not active.changed)
            if not is_done or now - active.changed_at <= self._delays.idle_s:
                return
        self._known[issue_id].left = (active.size, _has_open_work(live)) if live else None
        del self._active[issue_id]
        active.hold.close()


def _can_have_turns(live: LiveRun) -> bool:
    return live.run.parser.agent is not None and not live.error


def _has_open_work(live: LiveRun) -> bool:
    timeline = live.run.timeline
    is_open = bool(timeline.sessions.busy) or timeline.calls.by_status["running"] > 0
    return is_open and not live.run.stale
