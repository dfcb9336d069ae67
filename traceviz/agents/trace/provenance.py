"""Sentences that tell a reader what an export left out."""

from traceviz.model.provenance import FullRun, Numbering, Provenance
from traceviz.text import event_range, one_line, plural

_KINDS_TOLD = 40
_STRETCHES_TOLD = _FINDINGS_TOLD = 8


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
    """Return the omissions, what a slice knows of the full run, and what was redacted."""
    told = omissions(export) + (_about_full_run(export, export.full_run) if export.full_run else [])
    if export.removed is None:
        return [*told, "Not redacted."]
    by_count = sorted(export.removed.items(), key=lambda pair: (-pair[1], pair[0]))
    counts = ", ".join(f"{kind[:40]} ({count:,})" for kind, count in by_count[:_KINDS_TOLD])
    return [*told, f"Redacted: {one_line(counts) or 'nothing was found'}."]


def _about_full_run(export: Provenance, run: FullRun) -> list[str]:
    numbers = [_renumbered("event", run.events), _renumbered("turn", run.turns)]
    health = "" if run.health is None else f", and a health of {run.health} out of 100"
    told = f"The full run has {plural(len(run.findings), 'finding')}{health}."
    inside = {it.number for it in export.findings}
    outside = [
        f"{number}. {it.severity[:20]} {it.kind[:40].replace('_', ' ')}, "
        + event_range(it.first_event[:40], it.last_event[:40])
        for number, it in enumerate(run.findings, 1)
        if number not in inside
    ]
    if outside:
        told += f" Outside this slice: {one_line(_listed(outside, _FINDINGS_TOLD))}."
    return [told, *filter(None, numbers)]


def _renumbered(noun: str, numbering: Numbering) -> str | None:
    stretches = [
        f"{here} is {there}"
        if count == 1
        else f"{here} to {here + count - 1} are {there} to {there + count - 1}"
        for here, there, count in numbering
        if here != there
    ]
    if not stretches:
        return None
    listed = _listed(stretches, _STRETCHES_TOLD)
    return f"{noun.capitalize()} numbers, here and in the full run: {listed}."


def _listed(items: list[str], most: int) -> str:
    return "; ".join(items[:most]) + (f"; and {len(items) - most:,} more" if items[most:] else "")
