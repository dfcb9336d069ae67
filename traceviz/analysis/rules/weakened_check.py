"""Tests and builds: one that was left failing, or that passed only once it was weakened."""

import re
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import NamedTuple

from traceviz.analysis.actions import Action
from traceviz.analysis.commands import Check
from traceviz.analysis.wording import evidence_in, quoted, with_error
from traceviz.model.changes import Diff
from traceviz.model.diagnosis import Finding, time_of
from traceviz.text import one_line
from traceviz.timeline.diffs import changed_lines

_TEST_PATH = re.compile(r"(?i:(?<![a-z])(?:tests?|specs?|conftest)(?![a-z]))|[a-z]Tests?\.")
_SKIP = re.compile(
    r"\bmark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure|Disabled|Ignore)|#\[ignore"
    r"|\b(?:it|test|describe|pytest|context)\.(?:skip|todo|xfail)\b|\bx(?:it|test|describe)\b"
    r"|\b(?:t\.Skip\w*|skipTest|markTestSkipped|GTEST_SKIP|XCTSkip\w*)\(|\[Ignore|\(Skip ?="
)
# In a test's own file, these plainer words are skips too.
_PLAIN_SKIP = re.compile(r"^\s*(?:skip|pending)\b[ (]")
_TEST = re.compile(
    r"^\s*(?:(?:async |pub |public |void )*(?:def|func|fn|void|function) +([Tt]est\w*)"
    # Without brackets it must open a block, since prose can begin with these words too.
    r"|(?:it|test)(?: ?\( *| +(?=.*(?: do|\{|->)\s*$))['\"`]([^'\"`]+)|#\[test\]|@Test\b)"
)
_DELETION = re.compile(r"(?:^|&& |; )(?:git )?rm +(?:-\S+ +)*(\S+)")
_DESELECTION = re.compile(
    r"--(?:deselect|ignore|exclude|skip|testPathIgnorePatterns)\b|-k ['\"]?not "
)


class Weakening(NamedTuple):
    action: Action
    # Completes "… passed just after".
    what: str
    evidence: str


class Checks:
    """One session's checks, its subagents' included, since they work on the same files."""

    def __init__(self) -> None:
        self.last: Action | None = None
        self._latest: dict[Check, Action] = {}
        self._edited_since = False
        self._weakening: Weakening | None = None
        self._weakened: list[Finding] = []

    def add(self, action: Action) -> bool:
        """Say whether this is a check that passed only because it was weakened."""
        failing = self._latest.get("test")
        if failing and failing.failed and action.outcome == "ok":
            self._weakening = _weakening_in(action, failing) or self._weakening
        self._edited_since |= action.is_edit
        if action.check is None or action.outcome == "declined":
            return False
        self.last = self._latest[action.check] = action
        self._edited_since = False
        if action.check != "test":
            return False
        weakening, self._weakening = self._weakening, None
        if failing and weakening and not action.failed:
            self._weakened.append(_weakened_check(failing, weakening, action))
            return True
        return False

    def findings(self, *, ended: bool) -> Iterator[Finding]:
        yield from self._weakened
        check, tests = self.last, self._latest.get("test")
        # A lint that passes does not make up for tests that failed in the same turn.
        if check and not check.failed and tests and tests.call.turn is check.call.turn:
            check = tests
        if ended and check and check.failed:
            failing = f"{quoted(check.label)} still failing{with_error(check.text)}"
            unchecked = " Later edits were never checked." if self._edited_since else ""
            yield Finding(
                kind="unresolved_failure",
                severity="warning",
                first_event=check.call.id,
                last_event=check.call.id,
                timestamp=time_of(check.call),
                time_lost_ms=None,
                summary=f"The run ended with {failing}.{unchecked}",
                evidence=evidence_in(check.text),
                suggestion="Run that check yourself before you take the work as done.",
                session_id=check.call.session,
                subject=check.label,
            )


def _weakened_check(failing: Action, weakening: Weakening, passing: Action) -> Finding:
    return Finding(
        kind="weakened_check",
        severity="warning",
        first_event=weakening.action.call.id,
        last_event=passing.call.id,
        timestamp=time_of(passing.call),
        time_lost_ms=None,
        summary=(
            f"A check was possibly weakened: {quoted(failing.label)} had been failing, and the "
            f"tests passed just after {weakening.what}."
        ),
        evidence=weakening.evidence,
        suggestion="Review that change. If the test was right, the fault is still there.",
        session_id=passing.call.session,
        subject=failing.label,
    )


def _weakening_in(action: Action, failing: Action) -> Weakening | None:
    for diff in action.diffs:
        if found := _weakening_by_edit(action, diff, failing):
            return found
    line = action.command.core if action.command else ""
    deleted = _DELETION.search(line)
    path = deleted[1] if deleted else action.path if action.call.tool_kind == "delete" else None
    if path and _TEST_PATH.search(path) and _names(failing, PureWindowsPath(path).stem):
        return Weakening(action, f"{quoted(path)} was deleted", one_line(action.label))
    if (
        action.check == "test"
        and _DESELECTION.search(line)
        and not _DESELECTION.search(failing.label)
    ):
        return Weakening(action, "some were left out on the command line", one_line(line))
    return None


def _weakening_by_edit(action: Action, diff: Diff, failing: Action) -> Weakening | None:
    old, new = changed_lines(diff)
    is_test_file = bool(_TEST_PATH.search(diff.path))
    path = quoted(action.call.relative(diff.path))

    def skips(lines: list[str]) -> list[str]:
        return [
            each
            for each in lines
            if _SKIP.search(each) or (is_test_file and _PLAIN_SKIP.match(each))
        ]

    names_file = _names(failing, PureWindowsPath(diff.path).stem)
    if len(added := skips(new)) > len(skips(old)) and (diff.old_text is not None or names_file):
        return Weakening(action, f"a test in {path} was skipped", f"+ {one_line(added[-1])}")
    if diff.new_text is None and is_test_file and names_file:
        return Weakening(action, f"{path} was deleted", f"Deleted {one_line(diff.path)}")
    before, after = ([m for line in lines if (m := _TEST.match(line))] for lines in (old, new))
    if len(after) < len(before):
        gone = [test for test in before if test[0] not in [kept[0] for kept in after]] or before
        if names_file or any(_names(failing, test[1] or test[2] or "") for test in gone):
            return Weakening(
                action, f"a test in {path} was deleted", f"- {one_line(gone[0].string)}"
            )
    return None


def _names(failing: Action, name: str) -> bool:
    return bool(name) and (name in failing.text or name in failing.label)
