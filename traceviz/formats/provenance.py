"""What an export says of itself, under the `traceviz` key of its last line."""

from msgspec import Struct

from traceviz.text import one_line, plural

_KINDS_TOLD = 40


class BareFinding(Struct, rename="camel", omit_defaults=True):
    """A finding with no text. The rules need text, so a shape carries its source's findings."""

    kind: str
    severity: str
    first_event: str
    last_event: str
    time_lost_ms: int | None = None
    rounds: int | None = None


class Provenance(Struct, rename="camel", omit_defaults=True):
    # How many things of each kind were removed. None if it was not redacted.
    removed: dict[str, int] | None = None
    # Such as "events 12 to 40 of 900".
    slice: str | None = None
    # Whether the run went on after the slice.
    ends_early: bool = False
    shape_only: bool = False
    # For a shape: its source's findings, and how many lines its edits added and removed.
    findings: tuple[BareFinding, ...] = ()
    lines_changed: tuple[int, int] | None = None
    # Of the source. One that is not JSON cannot be checked, and is left out.
    unreadable_lines: int = 0
    # Whether the source was a compressed file that could be read only in part.
    damaged: bool = False

    def omissions(self) -> list[str]:
        """What a reader of the story will miss, a sentence for each."""
        told = []
        if self.slice:
            which = one_line(self.slice[:200])
            told.append(f"This is a slice of a run: {which}. Figures count only the slice.")
        if self.shape_only:
            told.append("Shape only: prompts, replies, arguments and outputs were left out.")
        if self.unreadable_lines:
            told.append(f"The source had {plural(self.unreadable_lines, 'unreadable line')}.")
        if self.damaged:
            told.append("The source was an archive that could be read only in part.")
        return told

    def notes(self) -> list[str]:
        """The omissions, and then what was redacted."""
        if self.removed is None:
            return [*self.omissions(), "Not redacted."]
        by_count = sorted(self.removed.items(), key=lambda pair: (-pair[1], pair[0]))
        counts = ", ".join(f"{kind[:40]} ({count:,})" for kind, count in by_count[:_KINDS_TOLD])
        return [*self.omissions(), f"Redacted: {one_line(counts) or 'nothing was found'}."]
