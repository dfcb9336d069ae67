"""Turns any run into the one redacted trace that an export is made from."""

import gc
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import nullcontext

import msgspec
from msgspec.structs import astuple, replace

from traceviz.agents.trace.agent import TraceFormat
from traceviz.agents.trace.decoder import TraceDecoder
from traceviz.analysis.carried import bare
from traceviz.capture.codec import decode_json, encode_json
from traceviz.capture.lines import encode_line
from traceviz.export.collect_secrets import collect_secrets, revealing_lines
from traceviz.export.full_run import SliceOrigin
from traceviz.export.job import Job
from traceviz.export.options import Options, Progress, no_progress
from traceviz.export.redact_trace import redacted_lines
from traceviz.export.scrubber import Scrubber
from traceviz.export.shape_only import ShapeOnly
from traceviz.export.slices import Slice, check_slice, selection_of
from traceviz.export.text_scrubber import Removal
from traceviz.export.to_trace import TempTrace, open_as_trace, open_trace, rewrite_trace
from traceviz.limits import FORMAT_VERSION
from traceviz.model.diagnosis import Finding
from traceviz.model.provenance import FindingText, Provenance
from traceviz.model.updates import Info
from traceviz.redaction.review import Review
from traceviz.run import Run
from traceviz.sources.source import Source
from traceviz.timeline.parser import Listener


class PreparedTrace:
    """A run as a single trace, cut to a slice or a shape if asked, and ready to be redacted.

    Secrets are collected before it is cut, since one in a slice may be given away outside it.
    """

    def __init__(self, source: Source, options: Options, progress: Progress = no_progress) -> None:
        check_slice(options)
        self._progress = progress
        # The random-looking strings that are left in the trace, once it has been written.
        self.review = Review()
        self._scrubber = None
        if options.redact:
            self._scrubber = Scrubber(
                options.texts, options.patterns, keep_images=options.keep_images
            )
        listener = self._scrubber.calls.listen if self._scrubber else None
        beginning = Run.peek(source)
        scans_transcript = options.redact and beginning.format != TraceFormat.name
        with Job(revealing_lines, source) if scans_transcript else nullcontext() as search:
            self.original, self.run = open_as_trace(source, beginning, progress, listener)
            selection = selection_of(self.run, options)
            if self._scrubber:
                collect_secrets(self.run, self.original, self._scrubber, progress, search)
        self.original.check_unchanged()
        earlier = self.original.timeline.info.export or Provenance()
        lost = earlier.unreadable_lines + self.original.parser.unreadable_count
        self.provenance = replace(earlier, unreadable_lines=lost)
        self.provenance.damaged |= source.damage is not None
        if self._scrubber and earlier.findings and earlier.removed is None:
            # Their quotes were cut short before any redaction, so a secret may not be recognised.
            self._record(findings=tuple(replace(it, text=None) for it in earlier.findings))
        if self._scrubber and options.redact_random:
            self._learn_random_strings(self._scrubber)
        if selection is not None:
            part = Slice(self.run, selection.events)
            sliced = rewrite_trace(self.run, part.edit, "Slicing", progress)
            origin = SliceOrigin(self.run, sliced, selection.events, part.kept)
            findings = origin.findings(list if options.shape_only else self._redacted_findings)
            self.run = sliced
            label = selection.label + (f", within {earlier.slice}" if earlier.slice else "")
            ends_early = part.ends_early or earlier.ends_early
            self._record(slice=label, ends_early=ends_early, lines_changed=None)
            self._record(findings=findings, full_run=origin.full_run())
        if options.shape_only:
            self._strip_text()

    def write(
        self, write: Callable[[bytes], object], tell: Callable[[int, Removal], None] | None = None
    ) -> None:
        """Write the redacted trace. `tell` gets each removal, with its line's position in `run`."""
        removed: Counter[str] = Counter()

        def count(position: int, removal: Removal) -> None:
            removed[removal.kind] += 1
            if tell:
                tell(position, removal)

        last = b""
        for line in redacted_lines(self.run, self._scrubber, count, self._progress, self.review):
            write(last)
            last = line + b"\n"
        self.original.check_unchanged()
        if self._scrubber:
            removed.update(self.provenance.removed or {})
            self.provenance.removed = dict(removed)
            self._redact_carried_findings(self._scrubber)
            # They can quote events outside a slice.
            self.review.read(encode_json(msgspec.to_builtins(self.provenance.findings)), -1)
        write(b"".join(line + b"\n" for line in _with_provenance(last, self.provenance)))

    def read(self, *, diagnose: bool = False, listener: Listener | None = None) -> Run:
        """Open the redacted trace as a run."""
        return open_trace(*self.finish(), self._progress, diagnose=diagnose, listener=listener)

    def finish(self) -> tuple[Source, bool]:
        """Return the redacted trace, and whether it is stale. To save memory, drop the rest."""
        temp = TempTrace()
        self.write(temp.write)
        stale = self.run.stale
        del self.run, self.original, self._scrubber
        self.review.forget_ordinary()
        gc.collect()  # A parser is a reference cycle.
        return temp.finish(), stale

    def _redacted_findings(self) -> list[Finding]:
        """Return the findings of the whole run as they read once it is redacted."""
        if not self._scrubber or self.provenance.full_run or self.provenance.shape_only:
            return self.run.diagnosis().findings
        temp = TempTrace()
        for line in redacted_lines(self.run, self._scrubber, lambda *_: None, self._progress):
            temp.write(line + b"\n")
        return temp.open(self.run.stale, self._progress, diagnose=True).diagnosis().findings

    def _redact_carried_findings(self, scrubber: Scrubber) -> None:
        """Redact the findings' text again, for what this export removes and an earlier one kept."""

        def redacted(text: FindingText | None) -> FindingText | None:
            if text is None:
                return None
            *words, files = astuple(text)
            summary, evidence, suggestion, subject, *paths = (
                scrubber.text(it, "text") for it in (*words, *files)
            )
            return FindingText(summary, evidence, suggestion, subject, tuple(paths))

        findings = (replace(it, text=redacted(it.text)) for it in self.provenance.findings)
        self.provenance.findings = tuple(findings)

    def _learn_random_strings(self, scrubber: Scrubber) -> None:
        """Redact the trace once for nothing, to see which are left."""
        review = Review()
        for _ in redacted_lines(self.run, scrubber, lambda *_: None, self._progress, review):
            pass
        for found in review.found:
            scrubber.add_secret(found.text, "random")

    def _strip_text(self) -> None:
        diagnosis = self.run.diagnosis()
        self.run = rewrite_trace(self.run, ShapeOnly(self.run).edit, "Shaping", self._progress)
        self._record(
            shape_only=True,
            findings=tuple(map(bare, diagnosis.findings)),
            lines_changed=(diagnosis.work.lines_added, diagnosis.work.lines_removed),
        )

    def _record(self, **changes: object) -> None:
        self.provenance = self.run.timeline.info.export = replace(self.provenance, **changes)


def _with_provenance(last: bytes, provenance: Provenance) -> Iterable[bytes]:
    """Add the provenance to the last line, so that an export has the same lines as its source."""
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
