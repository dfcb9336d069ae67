"""Makes untrusted text safe to encode and to print, and formats counts, times and money."""

import re
from typing import Any

# A control sequence or string, in full, or any other escape with its final character.
ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])"
)
# Everything that a terminal obeys, except tab and newline; and overrides of text direction.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ASCII_TEXT = b"\t\n" + bytes(range(0x20, 0x7F))
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def mend(text: str) -> str:
    """Rejoin surrogate halves that arrived apart; one that stays alone becomes U+FFFD."""
    if text.isascii():
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return text


def mend_all(value: Any) -> Any:
    """`mend` every string in a JSON value."""
    if isinstance(value, str):
        return mend(value)
    if isinstance(value, dict):
        return {mend(key): mend_all(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [mend_all(item) for item in value]
    return value


def as_typed(argument: str) -> str:
    """Decode a command's argument, whose non-ASCII bytes are surrogates under an ASCII locale."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def printable(text: str) -> str:
    """Drop terminal codes and control characters, keeping tabs and newlines."""
    if text.isprintable() or (text.isascii() and not text.encode().translate(None, _ASCII_TEXT)):
        return text
    return CONTROL.sub("", ESCAPE.sub("", mend(text)))


def one_line(text: str) -> str:
    return " ".join(printable(text.replace("\r", " ")).split())


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def event_range(first: str, last: str) -> str:
    return f"event {first}" if first == last else f"events {first} to {last}"


def duration(milliseconds: int) -> str:
    """Format a duration, such as `340 ms`, `4.2 s`, `3 min 5 s` or `2 h 10 min`."""
    if milliseconds < 1000:
        return f"{milliseconds} ms"
    if milliseconds < 59_950:
        return f"{milliseconds / 1000:.1f} s"
    minutes, seconds = divmod((milliseconds + 500) // 1000, 60)
    if minutes < 60:
        return f"{minutes} min {seconds} s"
    return f"{minutes // 60:,} h {minutes % 60} min"


def money(amount: float, currency: str | None) -> str:
    return one_line(f"{amount:,.4f} {currency or ''}")


def dollars(usd: float, *, is_estimate: bool = False) -> str:
    """Format dollars, such as `$12.30` or `$0.0042`. An estimate is marked, as in `~$12.30`."""
    amount = f"{max(usd, 0.0001):.4f}" if 0 < usd < 0.01 else f"{usd:,.2f}"
    return f"{'~' if is_estimate else ''}${amount}"


def roughly(milliseconds: int) -> str:
    """Format a duration in one unit, such as `40 s`, `4 min`, `3 h` or `12 d`."""
    seconds = milliseconds // 1000
    for unit, size, below in (("s", 1, 120), ("min", 60, 120), ("h", 3600, 48)):
        if seconds // size < below:
            return f"{seconds // size} {unit}"
    return f"{seconds // 86_400:,} d"
