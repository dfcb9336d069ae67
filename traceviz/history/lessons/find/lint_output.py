"""Reads the rules that a linter's or a type checker's output says were broken."""

import re
from functools import lru_cache
from itertools import pairwise

import re2

from traceviz.shell.outputs import reports_failed_test

_PLACE = r"\S+\.\w+:\d+(?::\d+)?:?"
_LINE_CHARS = 600
# Task runners and CI logs put a task's name or a time before each line.
_MARGIN = re.compile(r"^(?:\[[\w:. -]+\] |\S+:(?:lint|typecheck|check): |.*\dZ )")
# The layouts in which tools name a rule. A line is read by the first that fits.
_LAYOUTS = [
    re.compile(layout, re.MULTILINE)
    for layout in (
        # tsc, and the C# compiler.
        r"\b(?:error|warning) (?P<rule>[A-Z]{2,3}\d{4,5}): (?P<text>.+)",
        # pylint
        rf"^{_PLACE} [CRWEF]\d{{4}}: (?P<text>.+) \((?P<rule>[a-z-]+)\)$",
        # RuboCop
        rf"^{_PLACE} [CWEF]: (?:\[\w+\] )?(?P<rule>\w+/\w+): (?P<text>.+)",
        # golangci-lint, staticcheck, Pyright and SwiftLint.
        rf"^(?:{_PLACE}|\s+{_PLACE} - error:) (?![A-Z]+\d+ )(?P<text>.+)"
        r" \((?P<rule>[a-z]\w{2,}|[A-Z]+\d+)\)$",
        # flake8, markdownlint and Ruff's concise form.
        rf"^{_PLACE} (?P<rule>[A-Z]{{1,5}}\d{{3,4}})(?:/\S+)?:? (?:\[\*\] )?(?P<text>.+)",
        # Ruff's full form, in which the place follows.
        r"^(?P<rule>[A-Z]{1,5}\d{3,4}) (?:\[\*\] )?(?P<text>.+)(?=\n\s*--> )",
        # mypy, GCC, Clang and ShellCheck's form for editors.
        rf"^{_PLACE} (?:error|warning): (?P<text>.+?) +\[(?:-Werror[=,])?(?P<rule>[\w.+-]+)\]$",
        # ESLint and Stylelint.
        r"^\s+\d+:\d+ +(?:error|✖) +(?P<text>\S.*?)  +(?P<rule>[@\w/-]+)$",
        r"^\d+:\d+ +Error: (?P<text>\S.*?)  +(?P<rule>[@\w/-]+)$",
        rf"^{_PLACE} (?P<text>.+) \[Error/(?P<rule>[@\w/-]+)\]$",
        # rustc and ty.
        r"^error\[(?P<rule>[\w-]+)\]:? (?P<text>.+)",
        # ShellCheck
        r"\^-* ?\^? ?(?P<rule>SC\d{4})(?: \(\w+\))?: (?P<text>.+)",
        # Biome
        rf"^{_PLACE} (?P<rule>lint/\w+/\w+)(?P<text>)",
    )
]
# Every layout has one of these. Most outputs have none, and RE2 is quick to tell.
_SIGN = re2.compile(rb"\.\w+:\d|\d:\d+  |error\[|SC\d{4}|(?:error|warning) [A-Z]+\d")
# A test's own remark has a line but no column, and may end in any word between brackets.
_TEST_LOG = re.compile(r"\S+:\d+: .*\)$")
# Clippy and rustc's lints name the rule in a note, some lines below the message.
_RUST_MESSAGE = re.compile(r"(?:error|warning): (.+)")
_RUST_RULE = re.compile(
    r"= (?:help: .*rust-clippy/\S+#(\w+)|note: `(?:#\[(?:warn|deny)\(|-D )([\w:-]+))"
)
# Under these names, linters pass on that the code does not compile.
_NO_RULES = {"typecheck", "syntax", "compile", "E999", "invalid-syntax"}
_SUPPRESSED = re.compile(
    r"(?i:nolint[:(]|noqa: ?|ignore\[|disable(?:-next-line|-line)?[= ]|lint:ignore |nosec "
    r"|biome-ignore |allow\(|expect\(|SuppressWarnings\(\")\s*"
    r"([\w@][\w@/:-]*(?:, ?[\w@][\w@/:-]*)*)"
    r"|(@ts-[\w-]+|type: ?ignore(?!\[)|as any\b|noqa(?!:)|nolint(?![:(]))"
)


@lru_cache(maxsize=16)
def broken_rules(output: str) -> dict[str, str]:
    """Return each rule's name with the first message that was given for it."""
    if not _SIGN.search(output.encode(errors="replace")):
        return {}
    lines = [_MARGIN.sub("", line[:_LINE_CHARS].rstrip()) for line in output.split("\n")]
    if reports_failed_test(output):
        lines = [line for line in lines if not _TEST_LOG.match(line)]
    rules, rust_message = dict[str, str](), ""
    for line, following in pairwise([*lines, ""]):
        text = f"{line}\n{following}" if "--> " in following else line
        if found := next(filter(None, (layout.search(text) for layout in _LAYOUTS)), None):
            rules.setdefault(found["rule"], found["text"] or line)
        elif found := _RUST_MESSAGE.match(line):
            rust_message = found[1]
        elif rust_message and (found := _RUST_RULE.search(line)):
            name = f"clippy::{found[1]}" if found[1] else found[2].replace("-", "_")
            rules.setdefault(name, rust_message)
    return {rule: text for rule, text in rules.items() if rule not in _NO_RULES}


def silenced_rules(line: str) -> list[str]:
    """Return the rules that a line of code suppresses, or the directive if it names none."""
    found = _SUPPRESSED.search(line)
    return [it.strip(" :") for it in (found[1] or found[2]).split(",")] if found else []
