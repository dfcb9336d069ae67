"""Finds why a test failed in `go test` output, where its name and its message lie apart."""

import re

_REASON_CHARS = 140
_FAILED = re.compile(r"^ *--- FAIL: (\S+)", re.MULTILINE)
# These lines say which test the ones after them belong to.
_OWNER = re.compile(r"\s*(?:=== (?:RUN|CONT|NAME) +|--- (?:FAIL|PASS|SKIP): )(\S+)")
_MESSAGE = re.compile(r"^[ \t]+\S+_test\.go:\d+: (\S.*(?:(?<=:)\s*\n\s+\S.*)?)", re.MULTILINE)
_COMPLAINT = re.compile(
    r"(?i)^(?!✓)[^(]*(?:\(\)[^(]*)?"
    r"\b(?:expected|want|got|should|failed|missing|unexpected|not|no)\b|, want "
)
# testify's report, the more telling field first.
_REPORTS = [
    re.compile(r"^[ \t]+Messages:\s+(\S.*)", re.MULTILINE),
    re.compile(r"^[ \t]+Error: +\t(\S.*(?:\n +\t +\t\S.*){0,2})", re.MULTILINE),
]
_PANIC = re.compile(r"^panic: .*", re.MULTILINE)


def first_failed_test(output: str) -> str | None:
    """Return a failed test's message and name, or its name alone if the output has no message."""
    if "--- FAIL: " not in output:
        return None
    if panic := _PANIC.search(output):
        return panic[0]
    names = _FAILED.findall(output)
    logs: dict[str, list[str]] = {name: [] for name in names}
    # With `-v` a test's name follows its log, whose start may have been cut off.
    first = next(filter(None, map(_OWNER.match, output.split("\n"))), None)
    log = logs.get(first[1]) if first and "FAIL" in first[0] else None
    for line in output.split("\n"):
        if owner := _OWNER.match(line):
            log = logs.get(owner[1])
        elif log is not None:
            log.append(line)
    for reason_in in (_complaint_in, _last_message_in):
        for name, lines in logs.items():
            if reason := reason_in("\n".join(lines)):
                return f"{' '.join(reason.split())[:_REASON_CHARS]} ({name})"
    return f"{names[0]} failed" if names else None


def _complaint_in(log: str) -> str | None:
    first_report = "".join(log.split("Error Trace:")[1:2])
    for field in _REPORTS:
        if found := field.search(first_report):
            return found[1]
    # A test's own logging looks the same as its failure.
    return next(filter(_COMPLAINT.search, _MESSAGE.findall(log)), None)


def _last_message_in(log: str) -> str | None:
    return next(reversed(_MESSAGE.findall(log)), None)
