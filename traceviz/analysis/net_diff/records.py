"""What a net diff consists of."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from traceviz.model.events import Event


class Reason(StrEnum):
    """Why a file's diff is not complete. Each is a sentence for the user."""

    CHANGED_BETWEEN = "Something else, such as a formatter or a person, changed it between edits."
    CHANGED_OUTSIDE = "Something else, such as a formatter or a person, changed it after an edit."
    COMMAND = "A shell command changed it, and how is not recorded."
    REVERTED = "A git command may have undone the edits."
    DELETED = "It was deleted, and the text that it had is not recorded."
    REPLACED = "It was written whole, and any text that it had before is not recorded."
    FRAGMENTS = "An edit is recorded without its place in the file."
    APPROXIMATE = "Its original text is not recorded, and the hunks may show tabs as spaces."
    NO_TEXT = "An edit is recorded without its text."
    REDACTED = "A value in it was redacted."
    REDACTED_CHANGED = "A redacted value changed."
    NOT_TEXT = "It holds characters that are not valid text."
    OUTSIDE = "It is outside the project."


class Doubt(Struct, frozen=True):
    """A reason, and the first event at which it showed."""

    reason: Reason
    event: Event


class NetHunk(Struct):
    """One changed stretch of a file. Its starts count from 1, and are None where not known."""

    # Each is a space, `-` or `+`, and then the line with its newline, if it has one.
    lines: list[str]
    old_start: int | None
    new_start: int | None
    # The calls that wrote or removed these lines, in time order.
    edits: list[Event]

    def count(self, sign: str) -> int:
        return sum(line[0] == sign for line in self.lines)


class NetFile(Struct):
    """All that happened to one file. Its paths are from the project's folder, if it is in that."""

    path: str
    old_path: str | None
    status: Literal["added", "modified", "deleted", "moved"]
    hunks: list[NetHunk]
    added: int
    removed: int
    events: list[Event]
    doubts: list[Doubt]

    @property
    def complete(self) -> bool:
        return not self.doubts

    @property
    def is_outside(self) -> bool:
        return any(doubt.reason is Reason.OUTSIDE for doubt in self.doubts)


class NetDiff(Struct):
    files: list[NetFile]
    # The last command that may have rewritten files after their last edit, without naming them.
    sweep: Event | None

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.removed for file in self.files)
