"""Reads a call's output: whether it reports a failure, and whether two say the same thing.

Only the start and end of a long output are read, and the words that tell of errors are English.
Counts are not masked, so 20, 9 and 2 failing tests are three different outcomes.
"""

import re

import re2

from traceviz.text import ESCAPE

_HEAD_CHARS = 1500
_TAIL_CHARS = 4500

# Each alternative begins with a digit or a slash, which keeps the scan quick.
_VOLATILE = re.compile(
    r"""(?=[\d/])(?:
      \d{4}-\d\d-\d\d(?:[T\ ][\d:.,]+(?:Z|[+-]\d\d:?\d\d)?)?
    | \d\d?:\d\d:\d\d(?:[.,]\d+)?
    | 0x[0-9a-fA-F]+
    | \d+(?:[.,]\d+)?\ ?(?:[nµum]?s|secs?|seconds?|milliseconds?|m|min|minutes?|h)(?![a-z])
    | /(?:tmp|var/folders|private/var|var/tmp)/[^\s'":,)]*
    | (?<=:)[3-6]\d{4}\b
    )""",
    re.VERBOSE,
)
_RANDOM_NAME = re.compile(
    r"(?<![a-zA-Z0-9])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|tmp\w{6,}"
    r"|(?=[a-zA-Z]*\d+[a-zA-Z])(?=\d*[a-zA-Z]+\d)[a-zA-Z0-9]{7,}"
    r"|(?i:pid|seed|goroutine|duration_ms|time|took|elapsed|attempt|retry)[ =:#]+[\d.]+)"
)
# Edits move the code, and with it the place that an error names.
_PLACE = re.compile(r"line \d+|\.[a-z]{1,5}:\d+(?::\d+)?|\(\d+,\d+\)")
_TELLS_OF_FAILURE = re.compile(
    r"error|fail|exception|panic|fatal|refused|denied|not ok|not found|cannot|problem|timed out"
    r"|expected|received|actual|assert|\b(?:got|want|left|right)\b|^e {2}|[✕✗✖×●]"
)
# Most outputs are searched for this, and RE2 is ten times faster at it.
_FAILURE_SUMMARY = re2.compile(
    rb"(?m)\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?|errors?)\b"
    rb"|(?i:\b(?:fail|failed|failures|errors)[:=] *|^\S{1,3} fail )[1-9]"
    rb"|^ *[1-9]\d* (?:fail\r?$|Error\(s\))|^Build FAILED|^\[ERROR\] .*(?:Maven|MAVEN)"
    rb"|\b[1-9]\d* offenses? detected(?:\r?$|.*correctable)|\b[1-9]\d* files? would be reformatted"
    rb"|^(?:--- )?FAIL(?:ED)?\b|^not ok |BUILD FAIL|^make.*: \*\*\*|^npm (?:ERR!|error)"
    rb"|\bERROR task failed|Failed to run task|ELIFECYCLE|^(?:\[\S+\] )?[1-9]\d* issues?:"
    rb"|^(?:\S+: )?(?:error|fatal)(?:\[\w+\]| TS\d+)?: |^(?:E +)?[\w.]+(?:Error|Exception): "
)
_TEST_SUMMARY = re.compile(
    r"\b\d+ (?:passed|failed|passing|failing)\b|^Ran \d+ tests?", re.MULTILINE
)
_PASSED = re.compile(r"\b[1-9]\d* (?:passed|passing)\b|^OK\b|^ok\s|BUILD SUCCESS", re.MULTILINE)
_FAILED_COUNT = re.compile(r"\b[1-9]\d* (?:failed|failing|errors?)\b|^(?:--- )?FAIL", re.MULTILINE)
_COUNT = re.compile(
    r"\b(\d{1,6}) (?:tests? |previous )?"
    r"(?:fail(?:ed|ing|ures?)?|[Ee]rrors?|issues?|problems?|offenses?)\b"
    r"|(?i:\b(?:(?:failed|failures|errors)[:=] *|fail )(\d{1,6}))"
)
_FAILED_LINE = re.compile(
    r"(?m)^[ \t]*(?:--- FAIL|FAILED|not ok)\b|^\S+(?::\d+:\d+:? |\(\d+,\d+\): )"
)

_FAILED_TEST = re.compile(r"\bFAIL(?:ED)?\b|\bnot ok\b|\b[1-9]\d* (?:failed|failing|failures?)\b")
_DIAGNOSTIC = re.compile(
    r"(?m)^(?:\[\S+\] )?[\w./\\-]+\.\w+:\d+:\d+:? (?!(?i:warning|note|info|hint))\S"
)


def ends_of(output: str) -> str:
    """Return the start and the end of an output, which is where a program says how it went."""
    if len(output) > _HEAD_CHARS + _TAIL_CHARS:
        head = output[:_HEAD_CHARS].rpartition("\n")[0]
        tail = output[-_TAIL_CHARS:]
        output = f"{head}\n{output.count(chr(10))} lines\n{tail.partition(chr(10))[2] or tail}"
    return ESCAPE.sub("", output) if "\x1b" in output else output


def masked(text: str) -> str:
    """Return the text without times, durations, addresses and temporary names."""
    return _RANDOM_NAME.sub("#", _VOLATILE.sub("#", text))


def error_signature(masked_text: str) -> int | None:
    """Hash the errors that an output tells of, without the code that it quotes."""
    lines = {
        _PLACE.sub("", line).strip(" =")
        for line in masked_text.lower().split("\n")
        if _TELLS_OF_FAILURE.search(line) and not line.startswith("exit code")
    }
    return hash(frozenset(lines)) if lines else None


def reports_failure(text: str) -> bool:
    """Return whether the output reports a failure. Errors logged by a passing run are none."""
    if not _FAILURE_SUMMARY.search(text.encode(errors="replace")):
        return False
    return bool(_FAILED_COUNT.search(text)) or not _PASSED.search(text)


def shows_failure(text: str, check: str | None) -> bool:
    """Return whether output whose exit code is hidden tells of a failure, by its sort of check."""
    return reports_failure(text) or (check == "build" and lists_diagnostics(text))


def lists_diagnostics(text: str) -> bool:
    """Return whether a linter's or a compiler's output names a place that is at fault."""
    return bool(_DIAGNOSTIC.search(text))


def reports_tests(text: str) -> bool:
    return bool(_TEST_SUMMARY.search(text[-500:]))


def reports_failed_test(text: str) -> bool:
    return bool(_FAILED_TEST.search(text))


def failure_count(text: str) -> int | None:
    """Return how many tests or diagnostics an output says failed, if it can be told."""
    counts = [int(before or after) for before, after in _COUNT.findall(text[-500:])]
    # A summary such as "2 failures, 0 errors" has several counts.
    return next(filter(None, reversed(counts)), None) or len(_FAILED_LINE.findall(text)) or None
