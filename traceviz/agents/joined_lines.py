"""Taking apart a line that holds several records, or a torn record and then a whole one.

That happens when two processes append to one file, or when a writer dies in mid-line.
"""

import json
import re
from typing import Any

_SCAN = json.JSONDecoder().raw_decode
_OPENING = re.compile(r'\{\s*"')
# Each failed try can cost the length of the line.
_MAX_FAILURES = 32
# Only a whole record has one of these; a part of one, such as a content block, does not.
_RECORD_KEYS = ("sessionId", "session_id", "issueId", "payload", "leafUuid", "snapshot")


def split_records(line: bytes) -> list[bytes]:
    """Return the line's whole records and what lies between them. The pieces add up to the line."""
    text = line.decode("latin-1")  # One character for each byte, so that positions carry over.
    if not text.lstrip("\xef\xbb\xbf \t").startswith(("{", "\0")):
        return [line]
    cuts, position, failures = [0], 0, 0
    while failures < _MAX_FAILURES and (opening := _OPENING.search(text, position)):
        start = opening.start()
        try:
            record, position = _SCAN(text, start)
        except (ValueError, RecursionError):
            position, failures = start + 1, failures + 1
            continue
        follows_a_record = len(cuts) > 1 and not text[cuts[-1] : start].strip()
        if start == 0 or follows_a_record or _is_record(record):
            cuts += [] if start == 0 or follows_a_record else [start]
            cuts.append(position)
    if not text[cuts[-1] :].strip() and len(cuts) > 1:
        cuts.pop()  # The line's end stays with its last record.
    return [line[start:stop] for start, stop in zip(cuts, [*cuts[1:], len(line)], strict=True)]


def _is_record(value: dict[str, Any]) -> bool:
    return "type" in value and any(key in value for key in _RECORD_KEYS)
