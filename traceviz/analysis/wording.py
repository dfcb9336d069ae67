"""Putting trace text into a finding's sentences."""

from itertools import islice

from traceviz.model.diagnosis import Finding, SliceFinding
from traceviz.text import dollars, duration, event_range, one_line, plural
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
    place = event_range(finding.first_event, finding.last_event)
    if isinstance(finding, SliceFinding):
        there = event_range(finding.source_first_event, finding.source_last_event)
        place += f" (in the full run: finding {finding.source_number}, {there})"
    return f"{place}, {loss} lost" if (loss := loss_of(finding)) else place


def loss_of(finding: Finding) -> str:
    """Return what a finding cost, such as "3 min and 120,000 tokens (~$0.40)", if that is known."""
    time, tokens = finding.time_lost_ms, finding.tokens_lost
    amounts = [duration(time) if time else "", plural(tokens, "token") if tokens else ""]
    if usd := finding.cost_usd:
        amounts[1] += f" ({dollars(usd, is_estimate=finding.cost_is_estimate)})"
    return " and ".join(filter(None, amounts))


def evidence_in(output: str) -> str:
    """Return the output's last lines, after its main error line if they lack it."""
    backwards = (one_line(line[:_EVIDENCE_CHARS]) for line in reversed(output.split("\n")))
    shown = list(islice(filter(None, backwards), _EVIDENCE_LINES))[::-1]
    if (telling := telling_line(output)) and not any(telling in line for line in shown):
        shown = [telling, "…", *shown[2:]]
    return "\n".join(shown) or "It gave no output."
