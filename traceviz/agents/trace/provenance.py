"""Sentences that tell a reader what an export left out."""

from traceviz.model.provenance import Provenance
from traceviz.text import one_line, plural

_KINDS_TOLD = 40


def omissions(export: Provenance) -> list[str]:
    """Return a sentence for each part of the story that the export lacks."""
    told = []
    if export.slice:
        which = one_line(export.slice[:200])
        told.append(f"This is a slice of a run: {which}. Figures count only the slice.")
    if export.shape_only:
        told.append("Shape only: prompts, replies, arguments and outputs were left out.")
    if export.unreadable_lines:
        told.append(f"The source had {plural(export.unreadable_lines, 'unreadable line')}.")
    if export.damaged:
        told.append("The source was an archive that could be read only in part.")
    return told


def export_notes(export: Provenance) -> list[str]:
    """Return the omissions, and then a sentence on what was redacted."""
    if export.removed is None:
        return [*omissions(export), "Not redacted."]
    by_count = sorted(export.removed.items(), key=lambda pair: (-pair[1], pair[0]))
    counts = ", ".join(f"{kind[:40]} ({count:,})" for kind, count in by_count[:_KINDS_TOLD])
    return [*omissions(export), f"Redacted: {one_line(counts) or 'nothing was found'}."]
