"""The line of a failed call's output that best says what went wrong."""

import re
from functools import lru_cache

from traceviz.text import one_line, printable

_LINE_CHARS = 200
_ENDS_CHARS = 8000

# In order of how much such a line usually tells: words that it must hold, in lower case, which
# are quick to look for, and then its pattern.
_TELLING = [
    (words, re.compile(pattern))
    for words, pattern in (
        (("error: ", "exception: "), r"^(?:E +|\[)?[\w.]*(?:Error|Exception): ."),
        (
            ("error", "fatal: ", "panic: "),
            r"\b(?:error(?:\[\w+\]| TS\d+)?|fatal|panic|ERROR|Error): .",
        ),
        (
            (
                "not found",
                "no such file",
                "denied",
                "refused",
                "timed out",
                "cannot",
                "could not",
                "unable to",
            ),
            "",
        ),
        ((":",), r"^(?:\[\S+\] )?[\w./\\-]+\.\w+:\d+:\d+:? (?!(?i:warning|note))."),
        (("fail",), r"^(?!.*task failed$).*\b(?:FAILED|FAIL|failed)\b"),
        (("",), r"^(?!Exit code -?\d+$|.*\b(?i:warn|warning)\b).*\w"),
        (("",), r"^(?!Exit code -?\d+$).*\w"),
    )
]
_TAG = re.compile(r"</?\w+_error>")


@lru_cache(maxsize=1)  # A finding asks twice, for its summary and its evidence.
def telling_line(output: str) -> str | None:
    if len(output) > 2 * _ENDS_CHARS:
        output = f"{output[:_ENDS_CHARS]}\n{output[-_ENDS_CHARS:]}"
    text = printable(_TAG.sub("", output))
    lines, lower = text.split("\n"), text.lower()
    for words, pattern in _TELLING:
        held = [word for word in words if word in lower]
        for line in lines if held else ():
            start = " ".join(line[: 2 * _LINE_CHARS].split())
            if any(map(start.lower().__contains__, held)) and pattern.search(start):
                return one_line(start)[:_LINE_CHARS]
    return None
