"""Where traces live. Each issue id names one folder, directly inside the trace folder.

On a file system that ignores case, ids that differ only in case share a trace.
"""

import os
from pathlib import Path
from urllib.parse import quote

from traceviz.errors import TracevizError

TRACE_FILE = "trace.jsonl"
MAX_FOLDER_NAME = 255  # The limit of every common file system.


class InvalidIssueId(TracevizError, ValueError):
    """The id cannot name a folder."""


def resolve_trace_dir(given: str | os.PathLike[str] | None = None) -> Path:
    """Return the given folder, or the default if none or an empty one is given."""
    return Path(os.path.expanduser(given or os.environ.get("TRACEVIZ_DIR") or "~/.traceviz/issues"))


def encode_issue_id(issue_id: str) -> str:
    """Return the name of the issue's folder: JavaScript's `encodeURIComponent` of its id."""
    if not isinstance(issue_id, str):
        raise InvalidIssueId(f"an issue id must be a string, not {type(issue_id).__name__}")
    if issue_id in ("", ".", ".."):
        raise InvalidIssueId(f"{issue_id!r} cannot be an issue id; use a name such as 'ENG-1'")
    try:
        name = quote(issue_id, safe="!*'()")
    except UnicodeEncodeError:
        raise InvalidIssueId(f"the issue id {issue_id[:40]!r} is not valid Unicode") from None
    if len(name) > MAX_FOLDER_NAME:
        raise InvalidIssueId(
            f"the issue id {issue_id[:40]!r}... is too long: {len(name):,} characters once "
            f"percent-encoded, and the limit is {MAX_FOLDER_NAME}"
        )
    return name
