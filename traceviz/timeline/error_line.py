"""The line of a failed call's output that best says what went wrong."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from traceviz.text import one_line, printable
from traceviz.timeline.failed_tests import first_failed_test

_LINE_CHARS = 200
_ENDS_CHARS = 16_000

# What a harness, a task runner or a test runner prints whatever went wrong.
_SAYS_NOTHING = re.compile(
    r"(?i:(?:error: )?(?:exit code|(?:process|command) exited with(?: exit)? code):? -?\d+\.?)$"
    r"|(?:Wall time|Chunk ID|Original token count|Process Group PGID|Total output lines): "
    r"|(?:Output|Stdout|Stderr|Error|Signal):(?: \((?:none|empty)\))?$|\(no output\)$"
    r"|\$ |> \S+@\S+ |Finished in |ERROR task failed$|Traceback \(most recent call last\)"
    r"|(?:FAIL|PASS|Error)$|ok \S+ (?:[\d.]+s|\(cached\))|\? \S+ \[no test files\]|=== [A-Z]+ "
    r"|--- (?:PASS|SKIP): |# [\w.-]+/\S+(?: \[\S+\])?$|\.\.\. \[\d+ \w+ truncated\]"
    r"|npm (?:ERR!|error)(?: (?:code|errno|syscall|path) \S+| A complete log .*)?$"
    r"|(?:[\d/:.TZ+-]+ ){1,2}(?:INFO|DEBUG) |\W*$"
)
# A linter quotes the source under its message.
_SOURCE = re.compile(r"(?:return|if|func|raise|throw) .*[({]|[\w.]+\(.*\)[;,]?$|.* := ")
_RUNNER_PREFIX = re.compile(r"\[[\w:-]+\] ")

# In order of how much such a line usually tells: words that it must hold, in lower case, which
# are quick to look for, and then its pattern.
_TELLING = [
    (words.split("|"), re.compile(pattern))
    for words, pattern in (
        ("error: |exception: ", r"^(?:E +|\[)?[\w.]*(?:Error|Exception): ."),
        ("assert", r"^E assert "),
        ("conflict (|rejected]", r"^(?:CONFLICT \(|! \[(?:remote )?rejected\])"),
        (
            "error|fatal: |panic: |panicked at",
            r"\b(?:error(?:\[\w+\]| TS\d+)?|fatal|panic|ERROR|Error): .|^thread .* panicked at",
        ),
        (":", r"^[\w./\\-]+\.\w+(?::\d+:\d+:?|:\d+:(?= \d+-)) (?!(?i:warning|note))."),
        (" error ", r"^\d+:\d+ error |^npm error "),
        (
            "not found|no such file|denied|refused|timed out|cannot|could not|unable to"
            "|not allowed|constraints exclude|npm err! |segmentation fault",
            "",
        ),
        ("●|✕|✗|\N{MULTIPLICATION SIGN}|not ok ", r"^(?:\W|not ok) \w"),
        ("fail", r"\b(?:FAILED|FAIL|failed)\b|^\S.* fail \d|^Failures:$"),
        ("issue", r"^\d+ issues?:$"),
        (
            "error|invalid|unknown|unrecognized|illegal|missing|unexpected|aborted|killed|pending",
            r"^(?!(?i:.*\bwarn))(?:.*: )?(?:\S+ ){0,2}(?i:error|invalid|unknown|unrecognized"
            r"|illegal|missing|unexpected|aborted|killed)\b| pending \d",
        ),
        ("", r"^(?!.*\b(?i:warn|warning)\b)"),
        ("", ""),
    )
]
_TAG = re.compile(r"</?(?:\w+_error|error|stdout|stderr|output|bash-std(?:out|err))>")
# The harness's own word on a call comes first, and what follows it may be anything.
_VERDICT = re.compile(
    r"\s*(?:Exit code \d+\n)?(?:<tool_use_error>|\[Request interrupted|\[Operation Cancelled"
    r"|Operation stopped by hook|The user doesn't want|Command timed out)"
)


@lru_cache(maxsize=1)  # A finding asks twice, for its summary and its evidence.
def telling_line(output: str) -> str | None:
    """Return the line that says why, or None if no line says anything.

    A line that only leads in is joined to the next, and a failed test's message to its name.
    """
    if len(output) > 2 * _ENDS_CHARS:
        output = f"{output[:_ENDS_CHARS]}\n{output[-_ENDS_CHARS:]}"
    text = printable(_TAG.sub("", output).replace("\r\n", "\n").replace("\r", "\n"))
    lines = text.split("\n")
    if _VERDICT.match(output):
        return _first_line(lines, [""], re.compile(""))
    if failure := first_failed_test(text) or _end_of_traceback(text):
        return one_line(failure)[:_LINE_CHARS]
    lower = text.lower()
    # What passing tests logged is no reason, and the failed one was cut from the output.
    is_only_a_verdict = "\nFAIL\n" in f"{text}\n" and "\nok  \t" in text and "\nFAIL\t" not in text
    for words, pattern in _TELLING:
        if is_only_a_verdict and ":" not in words:
            continue
        held = [word for word in words if word in lower]
        if held and (line := _first_line(lines, held, pattern)):
            return line
    return None


def _first_line(lines: list[str], words: list[str], pattern: re.Pattern[str]) -> str | None:
    for number, whole in enumerate(lines):
        lower = whole[: 2 * _LINE_CHARS].lower()
        if not any(map(lower.__contains__, words)):
            continue
        line = _tidy(whole)
        if pattern.search(line) and not (_SAYS_NOTHING.match(line) or _SOURCE.match(line)):
            if line.endswith(":") and not line.endswith(("said:", "denied:")):
                line = " ".join([line, *islice(_filled(lines[number + 1 : number + 4]), 1)])
            return line[:_LINE_CHARS]
    return None


def _filled(lines: list[str]) -> Iterator[str]:
    return (line for line in map(_tidy, lines) if not _SAYS_NOTHING.match(line))


def _tidy(line: str) -> str:
    line = " ".join(line[: 2 * _LINE_CHARS].split())
    prefix = _RUNNER_PREFIX.match(line)
    return line[prefix.end() :] if prefix and not prefix[0].isupper() else line


def _end_of_traceback(text: str) -> str | None:
    """Return the exception that ends Python's first traceback, or the last of those it led to."""
    ending = None
    for part in text.split("Traceback (most recent call last):\n")[1:]:
        found = re.search(r"^[A-Za-z_][\w.]*(?:: .*)?$", part, re.MULTILINE)
        ending = found[0] if found else ending
        if "above exception" not in part:
            break
    return ending
