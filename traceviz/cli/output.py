"""Writing to the user's terminal."""

import sys

from traceviz.text import one_line


def warn(message: str) -> None:
    """One line on stderr. The message may quote a trace or a file name."""
    print(f"traceviz: {one_line(message)}", file=sys.stderr, flush=True)
