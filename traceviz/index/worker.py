"""A process that reads runs: lists of stamps come on its input, and their readings go out.

It ends when its input does, so it does not outlive a parent that was killed.
"""

import gc
import pickle
import sys
from contextlib import suppress

from traceviz.index.reading import read_run


def main() -> None:
    # A run's events all live until it has been read, so collecting meanwhile would free nothing.
    gc.disable()
    with suppress(EOFError, BrokenPipeError):
        while True:
            readings = list(map(read_run, pickle.load(sys.stdin.buffer)))
            pickle.dump(readings, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            gc.collect(0)


if __name__ == "__main__":
    main()
