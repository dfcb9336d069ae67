"""Changes to files: with their text as a call gives them, and without as a timeline keeps them."""

from msgspec import Struct

# Stands, in both texts of a diff, for the lines between two recorded hunks.
ELISION = "…"


class HunkShape(Struct, frozen=True, gc=False, rename="camel", omit_defaults=True):
    """How a recorded hunk pairs the old lines with the new: a space, `-` or `+` for each line."""

    signs: str
    old_start: int | None = None
    new_start: int | None = None


class Diff(Struct, frozen=True, gc=False):
    """A change to one file. The texts may be fragments; no old text means a new file."""

    path: str
    old_text: str | None = None
    new_text: str | None = None
    # Where the agent recorded them. Without them, the texts are compared.
    hunks: tuple[HunkShape, ...] = ()
    # For a file that was moved.
    old_path: str | None = None
    # Whether it is known to say less than it seems to: its hunks may have lost their tabs, its
    # texts may be fragments, or its new file may have replaced one.
    approximate: bool = False
    # A number for the whole file before the change, and one for it after. Within one reading of
    # a run, equal texts have equal numbers, so a change that came between two edits shows.
    versions: tuple[int, int] | None = None


class Hunk(Struct, frozen=True, gc=False):
    """One changed stretch of a file. Its text is in the body of the event that made it."""

    added: int
    removed: int
    old_start: int | None = None
    new_start: int | None = None


class FileChange(Struct, frozen=True, gc=False):
    """What one successful call did to one file. With no hunks, only the path is known."""

    path: str
    hunks: tuple[Hunk, ...]
    event_row: int
    old_path: str | None = None
    changes_redacted_value: bool = False

    @property
    def added(self) -> int:
        return sum(hunk.added for hunk in self.hunks)

    @property
    def removed(self) -> int:
        return sum(hunk.removed for hunk in self.hunks)
