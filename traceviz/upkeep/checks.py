"""The records that the checks of `doctor` share: results, thresholds and statuses."""

import re
from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct

from traceviz.quantities import BadQuantity
from traceviz.text import one_line

# `skipped` is for something optional that is not in use: it is neither green nor a fault.
Status = Literal["ok", "skipped", "warn", "critical"]

EXIT_CODES: dict[Status, int] = {"ok": 0, "skipped": 0, "warn": 1, "critical": 2}
# Two machines that share a folder never quite agree on the time.
CLOCK_SLACK_MS = 60_000


class Result(Struct):
    """What one measurement found."""

    status: Status
    measurement: str
    advice: str | None = None
    # The measurement as a number: seconds, bytes or a count.
    value: float | None = None


class Check(Struct, rename="camel"):
    """A result with its name and threshold, as `doctor` prints it."""

    name: str
    status: Status
    measurement: str
    threshold: str
    value: float | None
    limit: float | None
    advice: str | None


class Threshold(Struct):
    """An option as it was typed. A bad one fails its own check, and the others still run."""

    option: str
    text: str
    parse: Callable[[str], float]


def check(name: str, threshold: str, result: Result, limit: float | None = None) -> Check:
    """Name a result, and make its text safe to print."""
    measurement, advice = one_line(result.measurement), result.advice and one_line(result.advice)
    return Check(name, result.status, measurement, one_line(threshold), result.value, limit, advice)


def check_against(
    name: str, threshold: Threshold, wording: str, measure: Callable[[float], Result]
) -> Check:
    """Parse the threshold and measure against it. `wording` has `{}` where it goes."""
    text = wording.format(threshold.text[:40])
    try:
        if (limit := threshold.parse(threshold.text)) <= 0:  # A fraction of a byte.
            raise BadQuantity(f"{threshold.text[:40]!r} rounds to zero")
    except BadQuantity as error:
        result = Result("critical", f"not measured: {error}", f"Correct {threshold.option}.")
        return check(name, text, result)
    return check(name, text, measure(limit), limit)


def parse_count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,15}", text) or int(text) == 0:
        raise BadQuantity(f"{text[:40]!r} is not a whole number above zero")
    return int(text)


def absent(measurement: str, advice: str, *, required: bool) -> Result:
    """Report something missing: critical if it is required, and otherwise skipped."""
    return Result("critical", measurement, advice) if required else Result("skipped", measurement)


def overall(checks: Iterable[Check]) -> Status:
    """Return the worst status."""
    worst = max((it.status for it in checks), key=EXIT_CODES.__getitem__)
    return worst if EXIT_CODES[worst] else "ok"


def warn_if(is_bad: bool, measurement: str, advice: str, value: float) -> Result:
    return Result("warn" if is_bad else "ok", measurement, advice if is_bad else None, value)
