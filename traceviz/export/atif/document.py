"""Writes the trajectory a step at a time, so that memory never holds the run's text."""

from collections.abc import Iterator
from typing import BinaryIO

from traceviz.agents.atif.marks import RunMarks
from traceviz.agents.trace.provenance import export_notes
from traceviz.capture.codec import encode_json
from traceviz.export.atif.outline import Outline, RequestPlaces, Step
from traceviz.export.atif.steps import Object, extra_with, known, step_object, token_counts
from traceviz.export.options import Progress
from traceviz.export.prepare import PreparedTrace
from traceviz.model.events import Event, ToolCall
from traceviz.model.provenance import Provenance
from traceviz.model.requests import Usage
from traceviz.run import Run
from traceviz.text import mend_all

# The first version that can embed subagents.
_VERSION = "ATIF-v1.7"


def write_trajectory(prepared: PreparedTrace, out: BinaryIO, progress: Progress) -> None:
    places = RequestPlaces()
    run = prepared.read(listener=places)
    _Writer(run, Outline(run.timeline, places), out, progress).write_run(prepared.provenance)


class _Writer:
    def __init__(self, run: Run, outline: Outline, out: BinaryIO, progress: Progress) -> None:
        self._run, self._outline, self._out, self._progress = run, outline, out, progress
        self._stats = run.summary()
        self._bodies = run.bodies
        self._has_cost = self._stats.cost_usd is not None and not self._stats.cost_is_estimate
        self._events_written = 0

    def write_run(self, provenance: Provenance) -> None:
        stats = self._stats
        provenance = self._outline.renumbered(provenance)
        place = known(cwd=stats.workspace, git_branches=[stats.branch] if stats.branch else None)
        summaries = [
            f"Finding {it.number}: {it.text.summary}" for it in provenance.findings if it.text
        ]
        sizes = {it.size for it in self._run.timeline.context.readings if it.size}
        context_size = sizes.pop() if len(sizes) == 1 else None
        marks = RunMarks(stats.title, stats.forked_from, provenance, context_size)
        fields = known(
            agent=self._agent(stats.model) | known(extra=place or None),
            notes=" ".join(["Exported by traceviz.", *export_notes(provenance), *summaries]),
            extra=extra_with(marks),
        )
        usd = stats.cost_usd if self._has_cost else None
        self._write_trajectory(fields, self._outline.main_steps(), usd)
        self._out.write(b"\n")

    def _write_trajectory(
        self, fields: Object, steps: list[Step], usd: float | None
    ) -> Usage | None:
        """Write one agent's trajectory, and return its tokens with those of its subagents."""
        write, steps = self._out.write, steps or [Step("system")]  # ATIF requires a step.
        opening = {"schema_version": _VERSION, "session_id": self._stats.issue_id} | fields
        # A brace on a line of its own tells a reader that this is one document, and not lines.
        write(b"{\n" + _encode(opening)[1:-1] + b',"steps":[')
        subagents: list[Event] = []
        for number, step in enumerate(self._objects(steps, subagents)):
            write((b",\n" if number else b"\n") + _encode(step))
        write(b"\n]")
        spent = [it.request.usage for step in steps for it in step.requests]
        for number, event in enumerate(subagents):
            write(b",\n" if number else b',"subagent_trajectories":[\n')
            own = self._outline.steps_under(event)
            model = next((it.request.model for step in own for it in step.requests), None)
            fields = {"trajectory_id": self._id_under(event), "agent": self._agent(model)}
            spent += filter(None, [self._write_trajectory(fields, own, None)])
        usage = Usage.sum(spent) if spent else None
        totals = token_counts(usage, "total_") if usage else {}
        totals |= known(total_cost_usd=usd, total_steps=len(steps))
        write((b"\n]" if subagents else b"") + b',"final_metrics":' + _encode(totals) + b"}")
        return usage

    def _objects(self, steps: list[Step], subagents: list[Event]) -> Iterator[Object]:
        """Yield the steps as objects, and add to `subagents` the events that hold one."""

        def nested(event: Event) -> tuple[list[Object] | None, tuple[Object, ...]]:
            if not self._outline.has_steps_under(event):
                return None, ()
            if _is_script(event):
                return None, tuple(self._objects(self._outline.steps_under(event), subagents))
            subagents.append(event)
            return [{"trajectory_id": self._id_under(event)}], ()

        batches = self._bodies.batches(event for step in steps for event in step.events)
        bodies = (body for batch in batches for body in self._bodies.of_each(batch))
        for number, step in enumerate(steps, 1):
            own = [next(bodies) for _ in step.events]
            yield step_object(number, step, own, nested, has_cost=self._has_cost)
            self._events_written += len(own)
            self._progress("Writing", self._events_written / (self._run.timeline.rows.count or 1))

    def _agent(self, model: str | None) -> Object:
        # ATIF requires a version, and a trace records none.
        return known(name=self._stats.agent or "unknown", version="unknown", model_name=model)

    def _id_under(self, event: Event) -> str:
        return f"{self._stats.issue_id}-{event.id}"


def _is_script(event: Event) -> bool:
    """Return whether the events under a call are its own steps, and not a subagent's work."""
    is_plain_call = isinstance(event, ToolCall) and not event.spawns
    return is_plain_call and any(
        isinstance(it, ToolCall) and it.step for it in event.children or ()
    )


def _encode(value: Object) -> bytes:
    """Encode as JSON with no lone surrogate, which strict parsers refuse."""
    encoded = encode_json(value)
    return encode_json(mend_all(value)) if b"\\ud" in encoded else encoded
