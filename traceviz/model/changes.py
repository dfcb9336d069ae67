"""Changes to files: with their text as a call gives them, and without as a timeline keeps them."""

from msgspec import Struct


class Diff(Struct, frozen=True, gc=False):
    """A change to one file. The texts may be fragments; no old text means a new file."""

    path: str
    old_text: str | None = None
    new_text: str | None = None


class Hunk(Struct, frozen=True, gc=False):
    """One changed stretch of a file. Its text is in the body of the event that made it."""

    added: int
    removed: int


class FileChange(Struct, frozen=True, gc=False):
    """What one successful call did to one file. With no hunks, only the path was recorded."""

    path: str
    hunks: tuple[Hunk, ...]
    event_row: int

    @property
    def added(self) -> int:
        return sum(hunk.added for hunk in self.hunks)

    @property
    def removed(self) -> int:
        return sum(hunk.removed for hunk in self.hunks)
