"""Lines into JSON records: quickly where a line is clean, and with a cause where it is bad."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, NamedTuple, TypeVar, final

import msgspec

from traceviz.agents.joined_lines import split_records
from traceviz.limits import MAX_NESTING, TOO_DEEP

R = TypeVar("R")

Time = Annotated[datetime, msgspec.Meta(tz=True)]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
Amount = Annotated[float, msgspec.Meta(ge=0, le=2**53)]

# No recording is from the year 5138, so a larger number counts milliseconds.
_LARGEST_EPOCH_SECONDS = 10**11
# Past the year 2286 it is something else, such as the digits of 2026-03-02 09:00:00.
_LARGEST_EPOCH_MS = 10**13

BAD_COUNT = "a token count is not a whole number, and is left out"


class BadLine(ValueError):
    """A line cannot be read. The message is the cause, worded to follow "line 12: "."""


@final
class Skipped(NamedTuple):
    """Stands for a line that gave no record. A blank line has no cause."""

    cause: str | None


class RecordReader(Generic[R]):
    """Decodes lines into a typed struct.

    A line that msgspec refuses is read again by the standard library, which accepts the lone
    surrogates that Node agents write, and is passed through `relax` for a second try.
    `fuller` is a subclass that saves decoding some lines twice. A line need not fit it.
    """

    def __init__(
        self,
        shape: type[R],
        relax: Callable[[dict[str, Any]], dict[str, Any]],
        fuller: type[R] | None = None,
    ) -> None:
        self._shape = shape
        self._relax = relax
        self._decode = msgspec.json.Decoder(fuller or shape, strict=False).decode
        self._has_fuller = fuller is not None

    def read(self, lines: list[bytes]) -> Iterator[tuple[bytes, R | Skipped]]:
        """Pair each line with its record. One that holds several is given in pieces."""
        records: list[R | Skipped] = []
        pieces: dict[int, list[bytes]] = {}
        remaining = iter(lines)
        while len(records) < len(lines):
            try:
                records.extend(map(self._decode, remaining))
            except (ValueError, RecursionError):
                done = len(records)
                records.append(self._read_again(lines[done]))
                if type(records[done]) is Skipped and len(own := split_records(lines[done])) > 1:
                    pieces[done] = own
        pairs = zip(lines, records, strict=True)
        return self._in_pieces(pairs, pieces) if pieces else pairs

    def _in_pieces(
        self, pairs: Iterator[tuple[bytes, R | Skipped]], pieces: dict[int, list[bytes]]
    ) -> Iterator[tuple[bytes, R | Skipped]]:
        for number, pair in enumerate(pairs):
            if number in pieces:
                yield from ((piece, self._read_slowly(piece)) for piece in pieces[number])
            else:
                yield pair

    def _read_again(self, line: bytes) -> R | Skipped:
        if self._has_fuller:
            with suppress(ValueError, RecursionError):
                return msgspec.json.decode(line, type=self._shape, strict=False)
        return self._read_slowly(line)

    def _read_slowly(self, line: bytes) -> R | Skipped:
        if is_blank(line):
            return Skipped(None)
        try:
            return convert(self._relax(load_object(line)), self._shape)
        except BadLine as error:
            return Skipped(str(error))


def is_blank(line: bytes) -> bool:
    return not line.removeprefix(b"\xef\xbb\xbf").strip()


def load_object(line: bytes) -> dict[str, Any]:
    try:
        value = json.loads(line.rstrip().decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        cut_off = error.reason == "unexpected end of data"
        raise BadLine("cut off" if cut_off else "not UTF-8") from None
    except json.JSONDecodeError as error:
        cut_off = error.doc.startswith("{") and not error.doc.endswith("}")
        raise BadLine("cut off" if cut_off else "not valid JSON") from None
    except RecursionError:
        raise BadLine(TOO_DEEP) from None
    except ValueError:
        raise BadLine("holds a number too long to read") from None
    if not isinstance(value, dict):
        raise BadLine("not a JSON object")
    check_nesting(value)
    return value


def first_record(line: bytes) -> dict[str, Any]:
    """Return the line's record, or the first whole one of a line that holds several."""
    try:
        return load_object(line)
    except BadLine:
        for piece in split_records(line)[:2]:
            with suppress(BadLine):
                return load_object(piece)
        raise


def convert(value: Any, shape: type[R]) -> R:
    try:
        return msgspec.convert(value, shape, strict=False)
    except ValueError as error:
        raise BadLine(f"unexpected content: {str(error)[:200]}") from None


def whole_number(value: Any) -> int | None:
    """Return a free-form field as a whole number, be it spelled `12`, `12.0` or `"12"`."""
    try:
        return None if value is None else convert(value, int)
    except BadLine:
        return None


def has_bad_count(*values: Any) -> bool:
    """Return whether any of these free-form fields is given, and cannot be read as a count."""
    for value in values:
        if value is not None:
            number = value if type(value) is int else whole_number(value)
            if number is None or not 0 <= number <= 2**53:
                return True
    return False


def check_nesting(value: Any, room: int = MAX_NESTING) -> None:
    """Refuse a value so deep that showing it could exhaust the stack."""
    if room == 0:
        raise BadLine(TOO_DEEP)
    for item in value.values() if type(value) is dict else value if type(value) is list else ():
        if type(item) is not str and (type(item) is dict or type(item) is list):
            check_nesting(item, room - 1)


def parse_time(value: Any) -> datetime | None:
    """Parse the spellings of a time beyond RFC 3339: all of ISO 8601, and epoch numbers."""
    if value is None or value == "":
        return None
    try:
        if isinstance(value, str) and not value.replace(".", "", 1).isdigit():
            time = datetime.fromisoformat(value.strip().upper())
            return time if time.tzinfo else time.replace(tzinfo=UTC)
        if (number := float(value)) > _LARGEST_EPOCH_MS:
            raise OverflowError
        return datetime.fromtimestamp(
            number / (1000 if number > _LARGEST_EPOCH_SECONDS else 1), UTC
        )
    except (TypeError, ValueError, OverflowError, OSError):
        raise BadLine(f"the timestamp {str(value)[:40]!r} is not ISO 8601") from None
