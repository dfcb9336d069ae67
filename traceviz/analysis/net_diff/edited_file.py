"""One file through its edits: what is known of its text, and what casts doubt on that."""

import re
from collections.abc import Iterable

from traceviz.agents.line_diff import lines_with_ends
from traceviz.agents.tool_inputs import Manner
from traceviz.analysis.net_diff import pieces as cut
from traceviz.analysis.net_diff.loose import LooseStretches
from traceviz.analysis.net_diff.records import NetHunk, Reason
from traceviz.analysis.net_diff.stretch import UNKNOWN, Piece, Stretch
from traceviz.model.changes import Diff
from traceviz.model.events import Event
from traceviz.redaction.redactor import PLACEHOLDER

# A hunk that is numbered past this is taken to have no number.
_MAX_LINES = 500_000
_REDACTED = re.compile(PLACEHOLDER)


class EditedFile:
    """Each method that changes the text belongs to the event last given to `note`."""

    def __init__(self, path: str, *, existed: bool) -> None:
        self.first_path = self.path = path
        self.existed = existed
        self.exists = existed
        self.events: list[Event] = []
        self.doubts: dict[Reason, Event] = {}
        # Doubts that fall away if the next edit finds the file as the last one left it.
        self.suspicions: dict[Reason, Event] = {}
        self._version: int | None = None
        self._text: Stretch | LooseStretches = Stretch(0)
        # Whether every line is known.
        self._is_whole = not existed

    def note(self, event: Event) -> None:
        if not self.events or self.events[-1] is not event:
            self.events.append(event)

    def doubt(self, reason: Reason) -> None:
        self.doubts.setdefault(reason, self.events[-1])

    def hunks(self) -> list[NetHunk]:
        stretches = [self._text] if isinstance(self._text, Stretch) else self._text.stretches
        hunks = [hunk for stretch in stretches for hunk in stretch.hunks(self.events)]
        return sorted(hunks, key=lambda hunk: hunk.new_start or _MAX_LINES)

    def write(self, text: str | None, version: int | None = None) -> None:
        """Replace the whole text, or with None delete the file."""
        if not self.existed:  # Whatever happened to it before is gone.
            self.doubts.clear()
            self._text, self._is_whole = Stretch(0), True
        elif not self._is_whole:
            self.doubt(Reason.DELETED if text is None else Reason.REPLACED)
            self._text, self._is_whole = Stretch(0), True
        assert isinstance(self._text, Stretch)
        self.suspicions.clear()
        self.exists, self._version = text is not None, version
        self._apply(cut.pieces_between(self._text.texts[:], lines_with_ends(text or "")))

    def rewrite(self, before: str, after: str | None) -> None:
        """Apply an edit that gives the whole text before it and after."""
        old = lines_with_ends(before)
        self._check_version((hash(before), hash(after)))
        self._learn(old)
        if not self.existed and (after is None or not self._is_whole):
            doubts = dict(self.doubts)
            self.write(after)
            self.doubts = doubts
        else:
            self._apply(cut.pieces_between(old, lines_with_ends(after or "")))
        self.exists = after is not None

    def patch(self, diff: Diff, original: str | None, *, approximate: bool) -> None:
        """Apply recorded hunks. `original` is the whole text before them, if that is recorded."""
        is_as_left = self._is_whole and diff.versions and diff.versions[0] == self._version
        self._check_version(diff.versions)
        if original is not None and not is_as_left:
            self._learn(lines_with_ends(original))
        if (pieces := cut.recorded_pieces(diff)) is None:
            self._loosen(Reason.REDACTED)
            pieces = [cut.loose_piece(diff.old_text or "", diff.new_text or "")]
        elif approximate:
            self._loosen(Reason.APPROXIMATE)
        elif self._is_whole and isinstance(self._text, Stretch) and pieces[0].at is None:
            pieces = cut.placed(self._text.texts, pieces) or pieces
        self._apply(pieces)

    def replace(self, old: str, new: str, manner: Manner) -> None:
        """Apply the replacement of a fragment, which is exact only in a text known whole."""
        self._check_version(None)
        if self._is_whole and isinstance(self._text, Stretch):
            text = "".join(self._text.texts)
            if (pieces := cut.replacing(text, old, new, manner)) is not None:
                self._apply(pieces)
                return
            self._loosen(Reason.FRAGMENTS if old in text else Reason.CHANGED_BETWEEN)
        elif isinstance(self._text, Stretch):
            self._loosen(Reason.FRAGMENTS)
        assert isinstance(self._text, LooseStretches)
        self._text.replace(old, new, manner, len(self.events) - 1)

    def differs_from(self, lines: dict[int, str]) -> bool:
        """Return whether any of these lines, by their indexes, is known to be otherwise."""
        texts = self._text.texts if isinstance(self._text, Stretch) else []
        return any(
            texts[index] is not UNKNOWN
            and texts[index].rstrip().lstrip("\ufeff") != line.lstrip("\ufeff")
            for index, line in lines.items()
            if index < len(texts) and not _REDACTED.search(line)
        )

    def whole_text(self) -> str | None:
        text = self._text
        return "".join(text.texts) if self._is_whole and isinstance(text, Stretch) else None

    def _learn(self, lines: list[str]) -> None:
        """Take in the whole text as an edit found it."""
        if not isinstance(text := self._text, Stretch):
            return
        if self._is_whole and text.texts == lines:
            return
        if self._is_whole or len(text.texts) > len(lines) or not text.agrees(0, lines):
            self._loosen(Reason.CHANGED_BETWEEN)
        else:
            text.apply(Piece(" " * len(lines), lines, lines), 0, len(self.events) - 1)
            self._is_whole = True

    def _check_version(self, versions: tuple[int, int] | None) -> None:
        before, after = versions or (None, None)
        if before is not None and before == self._version:
            self.suspicions.clear()
        elif self.suspicions:
            self.doubts = self.suspicions | self.doubts
            self._loosen(self.suspicions.popitem()[0])
            self.suspicions.clear()
        elif before is not None and self._version is not None:
            self._loosen(Reason.CHANGED_BETWEEN)
        self._version, self.exists = after, True

    def _apply(self, pieces: Iterable[Piece]) -> None:
        edit = len(self.events) - 1
        for piece in pieces:
            if not piece.signs.strip():
                continue
            if _REDACTED.search("".join([*piece.old, *piece.new])):
                self.doubt(Reason.REDACTED)
            if isinstance(self._text, Stretch) and (reason := self._misfit(piece, self._text)):
                self._loosen(reason)
            if isinstance(self._text, Stretch):
                self._text.apply(piece, piece.at or 0, edit)
            else:
                self._text.apply(piece, edit)

    def _misfit(self, piece: Piece, text: Stretch) -> Reason | None:
        """Return why a hunk cannot be put in by its number, if it cannot."""
        if piece.at is None:
            return Reason.FRAGMENTS
        if not self._is_whole and (piece.at > _MAX_LINES or (piece.at and " " not in piece.signs)):
            return Reason.FRAGMENTS
        is_past_end = self._is_whole and piece.at + len(piece.old) > len(text.texts)
        if is_past_end or not text.agrees(piece.at, piece.old):
            return Reason.CHANGED_BETWEEN
        return None

    def _loosen(self, reason: Reason) -> None:
        """Stop going by line numbers."""
        self.doubt(reason)
        if isinstance(self._text, Stretch):
            self._text, self._is_whole = LooseStretches(self._text.known_parts()), False
