"""Reads the hook's standard input, within a limit on its size and on the wait for its end."""

import os
import threading

from traceviz.limits import MAX_LINE_BYTES, MIB

MAX_INPUT_BYTES = MAX_LINE_BYTES
WAIT_SECONDS = 3.0


def read_input() -> tuple[bytes, str | None]:
    """Return the input and, if that is not all of it, why.

    What is over the limit is read and thrown away, so that the writer meets no closed pipe.
    """
    chunks: list[bytes] = []
    size = 0
    failures: list[OSError] = []

    def read() -> None:
        nonlocal size
        try:
            while chunk := os.read(0, MIB):
                if size < MAX_INPUT_BYTES:
                    chunks.append(chunk[: MAX_INPUT_BYTES - size])
                size += len(chunk)
        except OSError as error:
            failures.append(error)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(WAIT_SECONDS)
    problem = None
    if size > MAX_INPUT_BYTES:
        problem = f"is longer than {MAX_INPUT_BYTES // MIB} MiB"
    elif reader.is_alive():
        problem = f"did not end within {WAIT_SECONDS:g} seconds"
    elif failures:
        problem = f"cannot be read ({failures[0].strerror})"
    return b"".join(chunks), problem
