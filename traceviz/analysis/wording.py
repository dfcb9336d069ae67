"""Putting trace text into a finding's sentences."""

from traceviz.model.diagnosis import Finding
from traceviz.text import duration, one_line
from traceviz.timeline.error_line import telling_line

_QUOTE_CHARS = 120
_EVIDENCE_LINES = 8
_EVIDENCE_CHARS = 240


def quoted(text: str) -> str:
    """Return the text shortened, on one line, between backticks that it cannot close."""
    text = one_line(text[: 4 * _QUOTE_CHARS]).replace("`", "'")
    return f"`{text[:_QUOTE_CHARS]}…`" if len(text) > _QUOTE_CHARS else f"`{text}`"


def with_error(output: str) -> str:
    # pytest marks the lines of an error with an E in the margin.
    line = (telling_line(output) or "").removeprefix("E ")
    return f" with {quoted(line)}" if line else ""


def in_time(milliseconds: int | None) -> str:
    return "" if milliseconds is None else f" in {duration(milliseconds)}"


def place_of(finding: Finding) -> str:
    place = f"event {finding.first_event}"
    if finding.last_event != finding.first_event:
        place = f"events {finding.first_event} to {finding.last_event}"
    return f"{place}, {duration(finding.time_lost_ms)} lost" if finding.time_lost_ms else place


def evidence_in(output: str) -> str:
    """Return the output's last lines, after its main error line if they lack it."""
    lines = list(filter(None, (one_line(line[:_EVIDENCE_CHARS]) for line in output.split("\n"))))
    shown = lines[-_EVIDENCE_LINES:]
    if (telling := telling_line(output)) and not any(telling in line for line in shown):
        shown = [telling, "…", *shown[2:]]
    return "\n".join(shown) or "It gave no output."
