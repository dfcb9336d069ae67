"""Edits that undo one another."""

from collections.abc import Iterator
from dataclasses import dataclass

from traceviz.analysis.actions import Action
from traceviz.analysis.rules.rule import Rule, RunState, Scope
from traceviz.analysis.wording import in_time, quoted
from traceviz.model.changes import Diff
from traceviz.model.diagnosis import Finding
from traceviz.model.events import Event, ToolCall, spanned_ms
from traceviz.text import mend, one_line
from traceviz.timeline.diffs import changed_lines

_MIN_UNDOS = 2
_MAX_PIECES = 256
_EVIDENCE_LINES = 4


@dataclass(slots=True, eq=False)
class EditedPiece:
    """One piece of one file, and every form that it has had."""

    path: str
    first: ToolCall
    last: ToolCall
    forms: set[int]
    undos: int = 0
    evidence: str = ""
    # How many prompts had come when it was first edited, and when it was last undone.
    first_prompt: int = 0
    last_prompt: int = 0


class EditChurn(Rule):
    kind = "edit_churn"
    scope = Scope.AGENT

    def __init__(self) -> None:
        # By path and the piece's present form.
        self._pieces: dict[tuple[str, int | None], EditedPiece] = {}
        self._whole_files: dict[str, int] = {}
        # By path, the piece that was undone most often, which stands for its file.
        self._notable: dict[str, EditedPiece] = {}
        self._prompts = 0

    def add_message(self, event: Event, text: str) -> None:
        self._prompts += event.is_typed

    def add_action(self, action: Action) -> None:
        for diff in action.diffs if action.outcome == "ok" else ():
            old, new = changed_lines(diff)
            file = action.call.file_key(diff.path)
            before, after = self._forms(file, diff, old, new)
            if before == after:
                continue
            piece = self._pieces.pop((file, before), None)
            if piece is None:
                piece = EditedPiece(diff.path, action.call, action.call, {before})
                piece.first_prompt = self._prompts
            if after in piece.forms:
                piece.undos += 1
                piece.last, piece.last_prompt = action.call, self._prompts
                piece.evidence = "\n".join([*_marked("-", old), *_marked("+", new)])
            piece.forms.add(after)
            self._pieces[file, after] = piece
            if len(self._pieces) > _MAX_PIECES:
                del self._pieces[next(iter(self._pieces))]
            known = self._notable.get(file)
            if piece.undos >= (known.undos + 1 if known else _MIN_UNDOS):
                self._notable[file] = piece

    def findings(self, run: RunState) -> Iterator[Finding]:
        for piece in self._notable.values():
            first, last = piece.first, piece.last
            # Between prompts, the user may have asked for each change, and other work went on.
            was_alone = piece.first_prompt == piece.last_prompt
            lost = spanned_ms(first, last) if was_alone else None
            path = last.relative(piece.path)
            how_often = (
                f"{piece.undos} times{in_time(lost) if was_alone else ', possibly as asked'}"
            )
            yield self.finding(
                "warning" if piece.undos > _MIN_UNDOS and was_alone else "info",
                first,
                last,
                time_lost_ms=lost,
                summary=f"Edits to {quoted(path)} undid one another {how_often}.",
                evidence=piece.evidence,
                suggestion="Two requirements may conflict here. Tell the agent which one holds.",
                subject=path,
                rounds=piece.undos,
                files=[mend(path)],
            )

    def _forms(self, file: str, diff: Diff, old: list[str], new: list[str]) -> tuple[int, int]:
        """Return hashes of the edited piece, before the edit and after it."""
        if diff.old_text is None:  # The file was written whole, over whatever was there.
            before = self._whole_files.get(file, 0)
            after = self._whole_files[file] = hash(diff.new_text)
            return before, after
        # An absence is known by what is absent, so that unrelated insertions stay apart.
        return hash(tuple(old) or ("without", *new, "")), hash(tuple(new) or ("without", *old, ""))


def _marked(sign: str, lines: list[str]) -> list[str]:
    return [f"{sign} {one_line(line[:200])}" for line in lines[:_EVIDENCE_LINES]]
