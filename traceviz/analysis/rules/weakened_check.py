"""Failing tests that passed only once some were skipped, deselected or deleted."""

import re
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import NamedTuple

from traceviz.analysis.actions import Action
from traceviz.analysis.rules.rule import Rule, RunState, Scope
from traceviz.analysis.wording import quoted
from traceviz.model.changes import Diff
from traceviz.model.diagnosis import Finding
from traceviz.text import one_line
from traceviz.timeline.diffs import changed_lines

_TEST_PATH = re.compile(r"(?i:(?<![a-z])(?:tests?|specs?|conftest)(?![a-z]))|[a-z]Tests?\.")
_SKIP = re.compile(
    r"\bmark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure|Disabled|Ignore)|#\[ignore"
    r"|\b(?:it|test|describe|pytest|context)\.(?:skip|todo|xfail)\b|\bx(?:it|test|describe)\b"
    r"|\b(?:t\.Skip\w*|skipTest|markTestSkipped|GTEST_SKIP|XCTSkip\w*)\(|\[Ignore|\(Skip ?="
)
# In a test's own file, these plainer words are skips too.
_SKIP_IN_TEST_FILE = re.compile(rf"{_SKIP.pattern}|^\s*(?:skip|pending)\b[ (]")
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
    """An action that made the tests easier to pass."""

    action: Action
    # Completes "… passed just after".
    what: str
    evidence: str


class WeakenedCheck(Rule):
    """Subagents work on their session's files, so they count. It sets `Action.is_weakened`."""

    kind = "weakened_check"
    scope = Scope.SESSION

    def __init__(self) -> None:
        self._failing: Action | None = None
        self._weakening: Weakening | None = None
        self._found: list[Finding] = []

    def add_action(self, action: Action) -> None:
        if self._failing and not action.failed:
            self._weakening = _weakening_in(action, self._failing) or self._weakening
        if action.check == "test":
            if self._failing and self._weakening and not action.failed:
                self._found.append(_finding(self._failing, self._weakening, action))
                action.is_weakened = True
            self._failing, self._weakening = action if action.failed else None, None

    def findings(self, run: RunState) -> Iterator[Finding]:
        return iter(self._found)


def _finding(failing: Action, weakening: Weakening, passing: Action) -> Finding:
    return WeakenedCheck.finding(
        "warning",
        weakening.action.call,
        passing.call,
        summary=(
            f"A check was possibly weakened: {quoted(failing.label)} had been failing, and the "
            f"tests passed just after {weakening.what}."
        ),
        evidence=weakening.evidence,
        suggestion="Review that change. If the test was right, the fault is still there.",
        subject=failing.label,
    )


def _weakening_in(action: Action, failing: Action) -> Weakening | None:
    for diff in action.diffs:
        if found := _weakening_by_edit(action, diff, failing):
            return found
    line = action.command.core if action.command else ""
    deleted = _DELETION.search(line)
    path = deleted[1] if deleted else action.path if action.call.tool_kind == "delete" else None
    if path and _TEST_PATH.search(path) and _mentions(failing, PureWindowsPath(path).stem):
        return Weakening(action, f"{quoted(path)} was deleted", one_line(action.label))
    is_deselecting = action.check == "test" and _DESELECTION.search(line)
    if is_deselecting and not _DESELECTION.search(failing.label):
        return Weakening(action, "some were left out on the command line", one_line(line))
    return None


def _weakening_by_edit(action: Action, diff: Diff, failing: Action) -> Weakening | None:
    old, new = changed_lines(diff)
    is_test_file = bool(_TEST_PATH.search(diff.path))
    path = quoted(action.call.relative(diff.path))
    is_skip = _SKIP_IN_TEST_FILE if is_test_file else _SKIP
    skipped, added = (list(filter(is_skip.search, lines)) for lines in (old, new))
    mentioned = _mentions(failing, PureWindowsPath(diff.path).stem)
    if len(added) > len(skipped) and (diff.old_text is not None or mentioned):
        return Weakening(action, f"a test in {path} was skipped", f"+ {one_line(added[-1])}")
    if diff.new_text is None and is_test_file and mentioned:
        return Weakening(action, f"{path} was deleted", f"Deleted {one_line(diff.path)}")
    before, after = ([m for line in lines if (m := _TEST.match(line))] for lines in (old, new))
    if len(after) < len(before):
        gone = [test for test in before if test[0] not in [kept[0] for kept in after]] or before
        if mentioned or any(_mentions(failing, test[1] or test[2] or "") for test in gone):
            evidence = f"- {one_line(gone[0].string)}"
            return Weakening(action, f"a test in {path} was deleted", evidence)
    return None


def _mentions(failing: Action, name: str) -> bool:
    return bool(name) and (name in failing.text or name in failing.label)
