"""What the three scores share. A part that cannot be measured is left out, never zero."""

import re

from traceviz.analysis.rules.context import FULL_SHARE, TIGHT_SHARE, Peak
from traceviz.model.diagnosis import Measure

# A value and the figures behind it, or else None and the reason that there is no value.
Measurement = tuple[float | None, str]

MIN_ACTIONS = 5
ON_GOAL = "share a word with the prompt"
TOO_FEW_ACTIONS: Measurement = None, "too few actions"
NO_GOAL: Measurement = None, "no action shares a word with the prompt"


def weigh(
    weights: dict[str, int], parts: dict[str, Measurement], least: int = 1
) -> tuple[list[Measure], float | None, str]:
    """Return a score's measures, their weighted mean if `least` are known, and how many are."""
    measures = []
    for name, weight in weights.items():
        value, text = parts.get(name, TOO_FEW_ACTIONS)
        label = re.sub("[A-Z]", r" \g<0>", name).capitalize()
        value = None if value is None else round(value, 3) + 0.0  # Never -0.0.
        measures.append(Measure(name, label, weight, value, text))
    known = [(each.value, each.weight) for each in measures if each.value is not None]
    total = sum(value * weight for value, weight in known)
    mean = total / sum(weight for _, weight in known) if len(known) >= least else None
    return measures, mean, f"{len(known)} of {len(measures)} measured"


def context_pressure(peak: Peak | None) -> Measurement:
    """Measure the fullest context window: 0 until it is tight, and 1 when it is full."""
    if peak is None:
        return None, "the trace does not report the window's size"
    share = "<1%" if peak.share < 0.01 else f"{peak.share:.0%}"
    pressure = clamp((peak.share - TIGHT_SHARE) / (FULL_SHARE - TIGHT_SHARE))
    return pressure, f"at most {peak.used:,} of {peak.size:,} tokens ({share})"


def clamp(value: float) -> float:
    return max(0.0, min(1.0, value))
