"""A trajectory's id and title.

`session_id` alone will not do: it is optional, some agents write a constant, and a trial that was
seeded from another repeats it.
"""

import hashlib
import json
import re

from traceviz.agents.agent import Document
from traceviz.agents.atif.fields import string
from traceviz.agents.atif.jobs import place_in_job
from traceviz.agents.atif.marks import RunMarks, marks_of

# A UUID, or a long run of letters with digits among them.
_RANDOM = re.compile(r"(?i)(?!0{8})[0-9a-f]{8}(?:-[0-9a-f]{4}){3}|(?=[a-z]{0,19}\d)[a-z\d]{20}")
_ID_CHARS = 200


def id_and_title(document: Document) -> tuple[str, str | None]:
    """Return an id that no other trial has, and a title unless the first prompt must give it."""
    content, path = document.content, document.path and document.path.absolute()
    stated = (string(content.get("trajectory_id")) or string(content.get("session_id")))[:_ID_CHARS]
    marks = marks_of(content, RunMarks)
    if path and (place := place_in_job(path)):
        names = [place[1], *place[3:-2]] + ([] if place[-2] == "agent" else [place[-2]])
        title = (marks and marks.title) or " / ".join(names)
        return f"{place[1]}-{_digest(*place, stated)}", title
    title_of_export = marks.title if marks else None
    if _RANDOM.search(stated) or (marks and stated):
        return stated, title_of_export
    if path is None:
        return f"trajectory-{_digest(content)}", title_of_export
    name = path.parent.name if path.stem == "trajectory" else path.stem
    return f"{name}-{_digest(str(path))}", title_of_export


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:8]
