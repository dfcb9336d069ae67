"""From any source to the one trace that an export is made of."""

import gc
from collections import Counter
from collections.abc import Callable, Iterable

import msgspec
from msgspec.structs import replace

from traceviz.agents.trace.decoder import TraceDecoder
from traceviz.analysis.shape_only import bare
from traceviz.capture.codec import decode_json, encode_json
from traceviz.capture.lines import encode_line
from traceviz.export.collect_secrets import learn_from_trace, learn_from_transcript
from traceviz.export.options import Options, Progress, no_progress
from traceviz.export.redact_trace import Rewriting
from traceviz.export.scrubber import Scrubber
from traceviz.export.selection import check_slice, selection_of
from traceviz.export.shape_only import Shape
from traceviz.export.slices import Slice
from traceviz.export.temp_trace import TempTrace
from traceviz.export.text_scrubber import Removal
from traceviz.export.to_trace import as_trace, restated
from traceviz.limits import FORMAT_VERSION
from traceviz.model.provenance import Provenance
from traceviz.model.updates import Info
from traceviz.run import Run
from traceviz.sources.source import Source


class PreparedTrace:
    """Reads the source, learns its secrets, and then narrows it to a slice or a shape.

    The secrets are learned from all of it: one that shows in a slice may be told outside.
    """

    def __init__(self, source: Source, options: Options, progress: Progress = no_progress) -> None:
        check_slice(options)
        self._progress = progress
        self._removed: Counter[str] = Counter()
        self._listener: Callable[[Removal], None] = lambda _: None
        self._scrubber = None
        if options.redact:
            self._scrubber = Scrubber(
                options.texts, options.patterns, keep_images=options.keep_images, tell=self._count
            )
        self.original, self.trace = as_trace(source, progress)
        selection = selection_of(self.trace, options)
        if self._scrubber:
            learn_from_trace(self.trace, self._scrubber, progress)
            if self.original is not self.trace:
                learn_from_transcript(self.original, self._scrubber, progress)
        self.original.check_unchanged()
        earlier = self.trace.timeline.info.export or Provenance()
        lost = earlier.unreadable_lines + self.original.parser.unreadable_count
        self.provenance = replace(earlier, unreadable_lines=lost)
        self.provenance.damaged |= source.damage is not None
        if selection is not None:
            part = Slice(self.trace, selection.events)
            self.trace = restated(self.trace, part.edit, "Slicing", progress)
            label = selection.label + (f", within {earlier.slice}" if earlier.slice else "")
            ends_early = part.ends_early or earlier.ends_early
            self._note(slice=label, ends_early=ends_early, findings=(), lines_changed=None)
        if options.shape_only:
            self._take_shape()

    def write(
        self, write: Callable[[bytes], object], tell: Callable[[int, Removal], None] | None = None
    ) -> None:
        """`tell` gets each thing that is removed, with the position of its line in `trace`."""
        rewriting = Rewriting(self.trace, self._scrubber)
        if tell is not None:
            self._listener = lambda removal: tell(rewriting.position, removal)
        last = b""
        for line in rewriting.lines(self._progress):
            write(last)
            last = line + b"\n"
        self.original.check_unchanged()
        if self._scrubber:
            self._removed.update(self.provenance.removed or {})
            self.provenance.removed = dict(self._removed)
        write(b"".join(line + b"\n" for line in _marked(last, self.provenance)))

    def read(self, *, diagnose: bool = False) -> Run:
        """The finished trace. The unredacted one is let go first, to save memory."""
        copy = TempTrace()
        self.write(copy.write)
        stale = self.trace.stale
        del self.trace, self.original
        gc.collect()  # A parser is a reference cycle.
        return copy.read(stale, self._progress, diagnose=diagnose)

    def _take_shape(self) -> None:
        diagnosis = self.trace.diagnosis()
        self.trace = restated(self.trace, Shape(self.trace).edit, "Shaping", self._progress)
        self._note(
            shape_only=True,
            findings=tuple(map(bare, diagnosis.findings)),
            lines_changed=(diagnosis.work.lines_added, diagnosis.work.lines_removed),
        )

    def _note(self, **changes: object) -> None:
        self.provenance = self.trace.timeline.info.export = replace(self.provenance, **changes)

    def _count(self, removal: Removal) -> None:
        self._removed[removal.kind] += 1
        self._listener(removal)


def _marked(last: bytes, provenance: Provenance) -> Iterable[bytes]:
    """The last line carries the mark, so that the export has the same lines as its source."""
    record, mark = decode_json(last), {"export": msgspec.to_builtins(provenance)}
    extension = record.get("traceviz") or {"version": FORMAT_VERSION}
    if isinstance(extension, dict):
        marked = encode_json(record | {"traceviz": extension | mark})
        if any(isinstance(it, Info) and it.export for it in TraceDecoder().decode([marked], 0)):
            return [marked]
    # A reader skips that line, so the mark needs one of its own.
    own = {"type": "runtime", "timestamp": None, "message": {"label": "export"}, "traceviz": mark}
    issue_id, identifier = (str(record.get(key) or "") for key in ("issueId", "issueIdentifier"))
    return [last.rstrip(), encode_line(issue_id, identifier, own, None)]
