"""What to tell an agent whose calls a tool keeps turning down.

An error is sorted by the ordinary words for its trouble, so no tool's exact wording is needed.
Its numbers have been masked as `#`.
"""

import re

NO_SUCH_PATH = re.compile(
    r"(?i)(?:not|n't) exist|no such (?:file|dir)|ENOENT|(?:file|path|directory) (?:\S+ )?not found"
    r"|cannot find the (?:file|path)"
)

# The kinds of call, the words, and the advice. The first that fits is taken.
_ADVICE = (
    (
        "read edit search delete move",
        r"spawn",
        "When a tool cannot start, tell the user; do not try again",
    ),
    (
        "read edit search delete move",
        NO_SUCH_PATH.pattern,
        "Do not guess a path: list the folder or search for the name first",
    ),
    ("read edit", r"(?i)directory", "List a folder; only a file can be read"),
    (
        "read",
        r"(?i)exceed|too (?:large|big|long)",
        "Search a large file, or read it a range at a time",
    ),
    (
        "edit",
        r"(?i)found #|# matches|unique|multiple|ambiguous",
        "Quote enough lines in an edit that they occur only once in the file",
    ),
    (
        "edit",
        r"(?i)modified|changed since|stale",
        "Read a file again after a formatter or anything else has changed it",
    ),
    ("edit", r"(?i)\bread\b(?!-)", "Read a file before you edit or overwrite it"),
    (
        "edit",
        r"(?i)found|find|match|apply",
        "Read the lines just before you edit them, and copy the old text exactly",
    ),
)


def advice_for(tool_kind: str, error: str) -> str | None:
    """Return a sentence without its full stop, if the trouble is a common one."""
    for kinds, words, advice in _ADVICE:
        if tool_kind in kinds.split() and re.search(words, error):
            return advice
    return None
