"""A command's output and exit code, out of the text in which the model is told of them."""

import re

_WRAPPER = "<untrusted_context>\n"
# The lines after the output. A hook may add text after them, past a blank line.
_TRAILER = re.compile(
    r"(?:\nError: \(none\))?(?:\nExit Code: (-?\d{1,10}|\(none\)))?(?:\nSignal: (\S+))?"
    r"(?:\nBackground PIDs: [^\n]*)?(?:\nProcess Group PGID: [^\n]*)?"
)
_TRAILER_STARTS = (
    *("Error: (none)", "Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: "),
)
_OLD_HEADER = re.compile(r"Command: .*?\nDirectory: [^\n]*\n(?:Output|Stdout): ", re.DOTALL)
_NO_SIGNAL = (None, "0", "(none)")


def unwrapped(text: str) -> str:
    """Return a tool's output without the tag that warns the model of it."""
    if not text.startswith(_WRAPPER):
        return text
    inside, _, after = text[len(_WRAPPER) :].partition("\n</untrusted_context>")
    return inside + after


def split_output(text: str, shown: str) -> tuple[str, int | None]:
    """Return what the command printed, and its exit code if that is known.

    Only the lines at the very end count, since a command can print such words itself. Newer
    versions leave out a code of zero, and then only `shown`, which is what the user saw, tells
    whether the last line was the command's own.
    """
    report, hook, added = text.partition("\n\n<hook_context>")
    report = unwrapped(report).removesuffix("\n</tool_output_masked>")
    end, trailer = len(report), None
    while (start := report.rfind("\n", 0, end)) >= 0 and report.startswith(
        _TRAILER_STARTS, start + 1
    ):
        if (longer := _TRAILER.fullmatch(report, start)) is None:
            break
        line = report[start:end]
        if longer[1] and shown.endswith(line) and not report.endswith(line, 0, start):
            break
        end, trailer = start, longer
    stated, signal = trailer.groups() if trailer else (None, None)
    code = int(stated) if stated and stated != "(none)" else None
    if signal not in _NO_SIGNAL:
        hook = f"\nSignal: {signal}{hook}"
    elif stated is None and (trailer or report.startswith("Output: ")):
        code = 0
    if report.startswith("Output: "):
        output = report[len("Output: ") : end]
    else:
        header = _OLD_HEADER.match(report)
        output = report[header.end() if header else 0 : end]
    return ("" if output == "(empty)" else output) + hook + added, code
