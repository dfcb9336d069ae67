"""Finds the file in which an agent kept the whole of an output that it cut short."""

import os
import re
from pathlib import Path


def saved_output_in(path: Path, below: Path, name: re.Pattern[str], preview: str) -> Path | None:
    """Return the file that a preview names, in the folder `below` beside the run at `path`.

    Only the file's name is taken from the text, and no link is followed, so it cannot lead out.
    """
    if (named := name.search(preview, endpos=2000)) is None:
        return None
    file = path.parent / below / named[1]
    is_linked = any(map(os.path.islink, (file, *file.parents[: len(below.parts)])))
    return file if os.path.isfile(file) and not is_linked else None
