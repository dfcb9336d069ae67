"""The line of a failed call's output that best says what went wrong."""

import re

from traceviz.text import one_line

_LINE_CHARS = 200
_ENDS_CHARS = 8000

# In order of how much such a line usually tells.
_TELLING = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^(?:E +|\[)?[\w.]*(?:Error|Exception): .+",
        r"^.*\b(?:error(?:\[\w+\]| TS\d+)?|fatal|panic|ERROR|Error): .+",
        r"^.*(?i:not found|no such file|denied|refused|timed out|cannot|could not|unable to).*",
        r"^.*\b(?:FAILED|FAIL|failed)\b.*",
        r"^(?!Exit code -?\d+$|.*\b(?i:warn|warning)\b).*\w.*",
        r"^(?!Exit code -?\d+$).*\w.*",
    )
]
_TAG = re.compile(r"</?\w+_error>")


def telling_line(output: str) -> str | None:
    if len(output) > 2 * _ENDS_CHARS:
        output = f"{output[:_ENDS_CHARS]}\n{output[-_ENDS_CHARS:]}"
    lines = "\n".join(
        one_line(_TAG.sub("", line[: 2 * _LINE_CHARS])) for line in output.split("\n")
    )
    for pattern in _TELLING:
        if found := pattern.search(lines):
            return found[0][:_LINE_CHARS]
    return None
