"""Encodes an update as it is stored: redacted, on one line, and within the readers' limits.

Encoding comes first. It is the snapshot, and one keyword search over its bytes clears most lines
without a look at their strings.
"""

from typing import Any

from traceviz.capture.codec import decode_json, encode_json
from traceviz.capture.envelope import Update, build_line
from traceviz.errors import TracevizError
from traceviz.limits import MAX_LINE_BYTES, MAX_NESTING, TOO_DEEP, TOO_LONG
from traceviz.redaction.json_values import redact_value
from traceviz.redaction.redactor import Redactor


class UnwritableUpdate(TracevizError, ValueError):
    """The update is well formed, but what it holds cannot be stored."""


def encode_line(
    issue_id: str, issue_identifier: str, update: Update, redactor: Redactor | None
) -> bytes:
    """Return the line without its newline. Raises `InvalidUpdate` or `UnwritableUpdate`."""
    line = build_line(issue_id, issue_identifier, update)
    try:
        data = encode_json(line)
        if b"\n" in data:  # A msgspec.Raw is copied in as it stands.
            data = encode_json(decode_json(data))
        if len(data) > 2 * MAX_NESTING:
            _check_length(data)
            brackets = data.count(b"{") + data.count(b"[")
            if brackets > MAX_NESTING and _depth(decode_json(data)) > MAX_NESTING:
                raise UnwritableUpdate(TOO_DEEP)
        if redactor is not None and redactor.may_change(data):
            data = encode_json(redact_value(decode_json(data), redactor))
            _check_length(data)  # A placeholder can be longer than its secret.
    except RecursionError:
        raise UnwritableUpdate(TOO_DEEP) from None
    except (TypeError, ValueError, OverflowError) as error:
        raise UnwritableUpdate(str(error)) from None
    return data


def _check_length(data: bytes) -> None:
    if len(data) >= MAX_LINE_BYTES:
        raise UnwritableUpdate(TOO_LONG)


def _depth(line: dict[str, Any]) -> int:
    depth = 0
    level: list[Any] = [line]
    while level:
        depth += 1
        level = [
            item
            for container in level
            for item in (container.values() if isinstance(container, dict) else container)
            if isinstance(item, dict | list)
        ]
    return depth
