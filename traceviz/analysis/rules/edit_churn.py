"""Edits that undo one another."""

from collections.abc import Iterator
from dataclasses import dataclass

from traceviz.analysis import settings
from traceviz.analysis.actions import Action
from traceviz.analysis.wording import in_time, quoted
from traceviz.model.changes import Diff
from traceviz.model.diagnosis import Finding, time_of
from traceviz.model.events import ToolCall, spanned_ms
from traceviz.text import one_line
from traceviz.timeline.diffs import changed_lines

_EVIDENCE_LINES = 4


@dataclass(slots=True, eq=False)
class History:
    """One piece of one file, and every form that it has had."""

    path: str
    first: ToolCall
    last: ToolCall
    forms: set[int]
    undos: int = 0
    evidence: str = ""


class Churn:
    def __init__(self) -> None:
        # By path and the piece's present form.
        self._pieces: dict[tuple[str, int | None], History] = {}
        self._whole_files: dict[str, int] = {}
        self._notable: dict[History, None] = {}

    def add(self, action: Action) -> None:
        for diff in action.diffs if action.outcome == "ok" else ():
            old, new = changed_lines(diff)
            before, after = self._forms(diff, old, new)
            if before == after:
                continue
            history = self._pieces.pop((diff.path, before), None)
            if history is None:
                history = History(diff.path, action.call, action.call, {before})
            if after in history.forms:
                history.undos += 1
                history.last = action.call
                history.evidence = "\n".join([*_marked("-", old), *_marked("+", new)])
            history.forms.add(after)
            self._pieces[diff.path, after] = history
            if len(self._pieces) > settings.REMEMBERED:
                del self._pieces[next(iter(self._pieces))]
            if history.undos >= settings.CHURN_UNDOS:
                self._notable[history] = None

    def findings(self) -> Iterator[Finding]:
        for history in self._notable:
            first, last = history.first, history.last
            lost = spanned_ms(first, last)
            path = last.relative(history.path)
            how_often = f"{history.undos} times{in_time(lost)}"
            yield Finding(
                kind="edit_churn",
                severity="warning" if history.undos > settings.CHURN_UNDOS else "info",
                first_event=first.id,
                last_event=last.id,
                timestamp=time_of(last),
                time_lost_ms=lost,
                summary=f"Edits to {quoted(path)} undid one another {how_often}.",
                evidence=history.evidence,
                suggestion="Two requirements may conflict here. Tell the agent which one holds.",
                session_id=last.session,
                subject=path,
                rounds=history.undos,
            )

    def _forms(self, diff: Diff, old: list[str], new: list[str]) -> tuple[int, int]:
        if diff.old_text is None:  # The file was written whole, over whatever was there.
            before, self._whole_files[diff.path] = (
                self._whole_files.get(diff.path, 0),
                hash(diff.new_text),
            )
            return before, self._whole_files[diff.path]
        # An absence is known by what is absent, so that unrelated insertions stay apart.
        return hash(tuple(old) or ("without", *new, "")), hash(tuple(new) or ("without", *old, ""))


def _marked(sign: str, lines: list[str]) -> list[str]:
    return [f"{sign} {one_line(line[:200])}" for line in lines[:_EVIDENCE_LINES]]
