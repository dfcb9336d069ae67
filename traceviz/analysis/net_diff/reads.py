"""The lines of a file that a read showed, where it numbered them."""

import re

_NUMBERED = re.compile(r" *(\d{1,9})[→\t](.*)")
# A tool cuts a longer line short.
_WHOLE_CHARS = 500


def lines_read(output: str) -> dict[int, str]:
    """Return the lines by their indexes, without their ends."""
    lines, last = {}, None
    for row in output.split("\n"):
        numbered = _NUMBERED.fullmatch(row)
        if not numbered or (last is not None and int(numbered[1]) != last + 1):
            break
        last = int(numbered[1])
        if last and len(row) < _WHOLE_CHARS:
            lines[last - 1] = numbered[2].rstrip()
    return lines
