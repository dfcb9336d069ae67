"""Reading the names of rules from linters' output, and from suppressions."""

import pytest

from traceviz.history.lessons.find.lint_output import broken_rules, silenced_rules

CLIPPY = """error: unneeded `return` statement
 --> src/main.rs:2:5
  = help: for further information visit https://rust-lang.github.io/rust-clippy/master/index.html#needless_return
  = note: `-D clippy::needless-return` implied by `-D warnings`"""


@pytest.mark.parametrize(
    ("output", "rule"),
    [
        ("[lint:go] a/b.go:3:9: Error return value is not checked (errcheck)", "errcheck"),
        ("a.go:10: 10-20 lines are duplicate of `b.go:1-11` (dupl)", "dupl"),
        ("a.py:1:80: E501 line too long (88 > 79 characters)", "E501"),
        ("a.py:1:8: F401 [*] `os` imported but unused", "F401"),
        ("F401 [*] `os` imported but unused\n --> a.py:1:8", "F401"),
        (
            "a.py:4: error: Function is missing a type annotation  [no-untyped-def]",
            "no-untyped-def",
        ),
        (
            "a.py:1:0: C0114: Missing module docstring (missing-module-docstring)",
            "missing-module-docstring",
        ),
        (
            '  /w/a.py:1:8 - error: "x" is not defined (reportUndefinedVariable)',
            "reportUndefinedVariable",
        ),
        (
            "/w/a.ts\n  3:7  error  Unexpected any  @typescript-eslint/no-explicit-any",
            "@typescript-eslint/no-explicit-any",
        ),
        ("a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.", "TS2322"),
        ("a.ts:3:7 - error TS6133: 'x' is declared but its value is never read.", "TS6133"),
        ("a.ts:1:1 lint/style/useConst  FIXABLE  ━━━━", "lint/style/useConst"),
        (CLIPPY, "clippy::needless_return"),
        ("error[E0382]: borrow of moved value: `a`\n --> a.rs:1:1", "E0382"),
        (
            "a.rb:1:1: C: [Correctable] Style/StringLiterals: Prefer single quotes.",
            "Style/StringLiterals",
        ),
        ("a.c:2:7: error: unused variable 'x' [-Werror=unused-variable]", "unused-variable"),
        ("echo $a\n     ^-- SC2086 (info): Double quote to prevent globbing.", "SC2086"),
    ],
)
def test_each_layout_gives_its_rule(output, rule):
    assert list(broken_rules(output)) == [rule]


def test_code_that_does_not_compile_breaks_no_rule():
    assert broken_rules("a.go:1:2: undefined: x (typecheck)") == {}


@pytest.mark.parametrize(
    ("line", "rules"),
    [
        ("f() //nolint:errcheck,gosec // It is safe", ["errcheck", "gosec"]),
        ("import os  # noqa: F401, E402", ["F401", "E402"]),
        ("x = f()  # type: ignore[arg-type]", ["arg-type"]),
        ("x = f()  # type: ignore", ["type: ignore"]),
        ("// eslint-disable-next-line no-console -- for now", ["no-console"]),
        ("// @ts-expect-error", ["@ts-expect-error"]),
        ("#[allow(clippy::too_many_arguments)]", ["clippy::too_many_arguments"]),
        ("# pylint: disable=invalid-name", ["invalid-name"]),
    ],
)
def test_a_suppression_gives_its_rules(line, rules):
    assert silenced_rules(line) == rules
