"""The ways in which an edit or a command makes a failing check easier to pass."""

import re
from pathlib import PureWindowsPath
from typing import NamedTuple

from traceviz.analysis.actions import Action
from traceviz.analysis.wording import quoted
from traceviz.model.changes import Diff
from traceviz.shell.outputs import lists_diagnostics
from traceviz.text import one_line
from traceviz.timeline.diffs import changed_lines

# An edit that adds more lines than this is new code.
_NEW_LINES = 12
TEST_PATH = re.compile(r"(?i:(?<![a-z])(?:tests?|specs?|conftest)(?![a-z]))|[a-z]Tests?\.")
_SKIP = re.compile(
    r"\bmark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure|Disabled|Ignore)|#\[ignore"
    r"|\b(?:it|test|describe|pytest|context)\.(?:skip|todo|xfail)\b|\bx(?:it|test|describe)\b"
    r"|\b(?:t\.Skip\w*|skipTest|markTestSkipped|GTEST_SKIP|XCTSkip\w*)\(|\[Ignore|\(Skip ?="
    r"|\[Test, ?Ignore"
)
# In a test's own file, these plainer words are skips too.
_SKIP_IN_TEST_FILE = re.compile(
    rf"{_SKIP.pattern}|^\s*(?:skip|pending)(?: *$|[ (](?![ =]))|, skip: .* do$"
)
_TEST = re.compile(
    r"^\s*(?:(?:async |pub |public |void )*(?:def|func|fn|void|function) +([Tt]est\w*)"
    # Without brackets it must open a block, since prose can begin with these words too.
    r"|(?:it|test)(?: ?\( *| +(?=.*(?: do|\{|->)\s*$))['\"`]([^'\"`]+)|#\[test\]|@Test\b)"
)
_DELETION = re.compile(r"(?:^|&& |; )(?:git )?rm +(?:-\S+ +)*(\S+)")
_DESELECTION = re.compile(
    r"--(?:deselect|ignore|exclude|skip|testPathIgnorePatterns)\b|-k ['\"]?not "
    r"|-D(?:skipTests|maven\.test\.skip)|gradlew? .*-x \S*[Tt]est|--filter \S*![~=]"
)
_CHECK_SETTINGS = re.compile(
    r"(?:eslint|tsconfig|rubocop|mypy|ruff|pyright|golangci|biome)[\w.-]*\.(?:json|ya?ml|toml|ini)$"
    r"|(?:eslint[\w.]*\.[cm]?[jt]s|\.eslintrc|pyproject\.toml|setup\.cfg)$"
)
_TURNED_OFF = re.compile(
    r"""["']off["']|\b(?:strict\w*|noImplicit\w+|noUnused\w+|Enabled)"? ?[:=] ?[Ff]alse"""
    r"|\bignore_(?:errors|missing_imports) ?= ?[Tt]rue"
)
_DOES_NOT_BUILD = re.compile(
    r"build failed|could not compile|COMPILATION ERROR|SyntaxError|\.go:\d+:\d+: "
)
_BYPASS = re.compile(r"--no-verify\b|\bgit commit (?:-\w+ )*-\w*n\b|\b(?:HUSKY=0|SKIP=\S+) ")
_SUPPRESSION = re.compile(
    r"(?://|#|/\*|--|<!--)\s*(?:nolint|NOLINT|lint:(?:file-)?ignore|noqa|nosec|NOSONAR|noinspection"
    r"|(?:type|pyright|mypy|ty): ?ignore|pylint: ?disable|pragma: no cover|ruff: ?noqa"
    r"|pyre-(?:ignore|fixme)"
    r"|(?:eslint|oxlint|stylelint|markdownlint)-disable|(?:biome|deno-lint|istanbul|c8)[- ]ignore"
    r"|@ts-(?:ignore|expect-error|nocheck)"
    r"|(?:rubocop|swiftlint|tslint|phpcs|revive):(?:disable|ignore|todo)"
    r"|shellcheck disable|@(?:phpstan-ignore|psalm-suppress)"
    r"|#nosec|ignore(?:_for_file)?: |\w+:ignore\b)"
    r"|#!?\[(?:allow|expect)\(|@Suppress(?:Warnings|Lint)?\(|\[SuppressMessage"
    r"|#pragma (?:warning[ (]+disable|\w+ diagnostic ignored)|\bas any\b"
)
_ASSERTION = re.compile(
    r"\b(?:assert\w*|require\.\w+|expect|XCTAssert\w*|(?:EXPECT|ASSERT)_\w+|Assert\.\w+)\b[ (.!]"
    r"|\bt\.(?:Error|Fatal|Fail)\w*\(|\.[Ss]hould\b"
)
_COMMENT = re.compile(r"\s*(?://|#(?!\[)|/\*|\*)")
_EXACT = re.compile(r"==|!=|(?i:equals?\b|_eq\b)|toBe\(|\beq\b|EqualTo\(|\.Be\(")
_LOOSE = re.compile(
    r"(?<![=-])>=? |<=? |(?<!\w) in |\w in (?!.*\) ==)| or |\|\||is not None"
    r"|(?i:contain|approx|almost|greater|less|not_?n[ui]l|notempty)"
    r"|assertIn\b|assertTrue|toBe(?:Defined|Truthy|CloseTo)|toMatch|assert True"
    r"|NotNone|be_(?:truthy|present)|^\s*assert [\w.]+$"
)


class Weakening(NamedTuple):
    action: Action
    # Completes "After the check failed, …".
    what: str
    evidence: str
    path: str | None = None

    def is_undone_by(self, action: Action) -> bool:
        """Return whether an edit takes out the line that this one added."""
        for diff in action.diffs:
            if action.call.relative(diff.path) == self.path:
                old, new = changed_lines(diff)
                gone = self.evidence in (f"+ {one_line(it[:200])}" for it in old)
                silences = any(_SUPPRESSION.search(it) or _SKIP.search(it) for it in new)
                if gone and not silences and (_SKIP.search(self.evidence) or not new):
                    return True
        return False


def weakening_in(action: Action, failing: Action) -> Weakening | None:
    """Return what an action did to the check that last ran as `failing`, if it weakened it."""
    for diff in action.diffs:
        if found := _by_edit(action, diff, failing):
            return found
    line = action.command.core if action.command else ""
    deleted = _DELETION.search(line)
    path = deleted[1] if deleted else action.path if action.call.tool_kind == "delete" else None
    if path and TEST_PATH.search(path) and _mentions(failing, PureWindowsPath(path).stem):
        return Weakening(action, f"{quoted(path)} was deleted", one_line(action.label), path)
    if _BYPASS.search(line) and not _BYPASS.search(failing.label):
        return Weakening(action, "the hooks were bypassed", one_line(line[:200]))
    is_deselecting = action.check and action.check == failing.check and _leaves_out_tests(action)
    if is_deselecting and not _DESELECTION.search(failing.label):
        return Weakening(action, "some tests were left out on the command line", one_line(line))
    if action.call.shell_writes and line.startswith("sed") and _SUPPRESSION.search(line):
        return Weakening(action, "a warning was suppressed", one_line(line[:200]))
    return None


def _leaves_out_tests(action: Action) -> bool:
    """Return whether a check's options leave tests out. Maven and Gradle test as they build."""
    runs_tests = action.check == "test" or "mvn" in action.label or "gradle" in action.label
    return runs_tests and bool(_DESELECTION.search(action.label))


def _by_edit(action: Action, diff: Diff, failing: Action) -> Weakening | None:
    old, new = changed_lines(diff)
    path = action.call.relative(diff.path)
    is_named = _mentions(failing, PureWindowsPath(diff.path).stem)

    def weakening(what: str, sign: str, line: str) -> Weakening:
        return Weakening(action, what.format(quoted(path)), f"{sign} {one_line(line[:200])}", path)

    # One that comes with new code was not an answer to the failure.
    is_at_fault = is_named or (failing.sorts == ("lint",) and not lists_diagnostics(failing.text))
    is_small = diff.old_text is not None and len(new) - len(old) <= _NEW_LINES
    if is_at_fault and is_small and (line := _suppression(old, new)):
        return weakening("a warning in {} was suppressed", "+", line)
    if failing.sorts in (("build",), ("lint",)):
        if diff.old_text is not None and _CHECK_SETTINGS.search(diff.path):
            was, now = (list(filter(_TURNED_OFF.search, lines)) for lines in (old, new))
            if len(now) > len(was):
                return weakening("a rule in {} was turned off", "+", now[-1])
        return None
    is_test_file = bool(TEST_PATH.search(diff.path))
    is_skip = _SKIP_IN_TEST_FILE if is_test_file else _SKIP
    skipped, added = (list(filter(is_skip.search, lines)) for lines in (old, new))
    if len(added) > len(skipped) and (diff.old_text is not None or is_named):
        return weakening("a test in {} was skipped", "+", added[-1])
    if diff.new_text is None and is_test_file and is_named:
        return weakening("{} was deleted", "Deleted", diff.path)
    before, after = ([m for line in lines if (m := _TEST.match(line))] for lines in (old, new))
    if len(after) < len(before):
        gone = [test for test in before if test[0] not in [kept[0] for kept in after]] or before
        if is_named or any(_mentions(failing, test[1] or test[2] or "") for test in gone):
            return weakening("a test in {} was deleted", "-", gone[0].string)
    # Rust keeps unit tests beside the code.
    holds_tests = is_test_file or (diff.path.endswith(".rs") and failing.check == "test")
    if not (holds_tests and is_named and diff.old_text) or _DOES_NOT_BUILD.search(failing.text):
        return None
    removed, written = [it for it in old if it not in new], [it for it in new if it not in old]
    lost, gained = _assertions(removed), _assertions(written)
    if lost and not gained:
        return weakening("an assertion in {} was removed", "-", lost[0])
    widened = _widened_condition(removed[:_NEW_LINES], written[:_NEW_LINES])
    if widened and (is_test_file or lost):
        return weakening("an assertion in {} was loosened", "+", widened)
    exact = [it for it in removed if _EXACT.search(it) and not _LOOSE.search(it)]
    loose = [it for it in written if _LOOSE.search(it) and not _COMMENT.match(it)]
    if exact and loose and len(gained) <= len(lost) and _assertions([*removed, *written]):
        is_about_assertion = any(map(_ASSERTION.search, exact)) or (
            is_test_file and "if " in exact[0]
        )
        if is_about_assertion and not any(_EXACT.search(it) and it not in loose for it in written):
            return weakening("an assertion in {} was loosened", "+", loose[0])
    return None


def _widened_condition(removed: list[str], written: list[str]) -> str | None:
    """Return a guard of a failure that gained an `&&`, or an assertion that gained an `or`."""
    for old in map(str.strip, removed):
        start = old.rstrip(" {:);")
        more = " &&" if old.startswith("if ") else (" or ", " ||") if _ASSERTION.search(old) else ()
        for new in map(str.strip, written):
            if new.startswith(start) and new[len(start) :].lstrip(")").startswith(more):
                return new
    return None


def _suppression(old: list[str], new: list[str]) -> str | None:
    """Return a line that gained a suppression, or a wider one."""
    was = [it.strip() for it in old if _SUPPRESSION.search(it)]
    now = [it.strip() for it in new if _SUPPRESSION.search(it)]
    added = [it for it in now if it not in was]
    is_wider = sum(_suppressed(it) for it in now) > sum(_suppressed(it) for it in was)
    return added[0] if added and is_wider else None


def _suppressed(line: str) -> int:
    """Return how many rules a line suppresses, going by the commas in its list of them."""
    found = _SUPPRESSION.search(line)
    names = re.match(r"[:=\[ ]*[\w/@-]+(?:, ?[\w/@-]+)*", line[found.end() :]) if found else None
    return 1 + (names[0].count(",") if names else 0)


def _assertions(lines: list[str]) -> list[str]:
    return [line for line in lines if _ASSERTION.search(line) and not _COMMENT.match(line)]


def _mentions(failing: Action, name: str) -> bool:
    return bool(name) and (name in failing.text or name in failing.label)
