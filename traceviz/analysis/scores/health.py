"""The health score: how well a run, or a stretch of it, went. 100 is best."""

from msgspec.structs import replace

from traceviz.analysis.rules.context import Peak
from traceviz.analysis.rules.repeats import LOOP_ROUNDS
from traceviz.analysis.scores import measures
from traceviz.analysis.scores.ledger import Counts
from traceviz.model.diagnosis import Health
from traceviz.text import plural

_WEIGHTS = {
    "recovery": 30,
    "toolEfficiency": 20,
    "repetitionAvoidance": 20,
    "goalAdherence": 15,
    "contextHeadroom": 15,
}
_MIN_COMPONENTS = 2
_BANDS = {"healthy": 80, "stable": 60, "warning": 40, "degrading": 0}
_CAPS = {"warning": _BANDS["healthy"] - 1, "critical": _BANDS["stable"] - 1}


def health(counts: Counts, peak: Peak | None, *, has_goal: bool) -> Health:
    """Score some actions. `has_goal` is whether any action of the whole run was on goal."""
    actions, parts = counts.actions, {}
    if actions >= measures.MIN_ACTIONS:
        passed = actions - counts.failures
        mended = f"{counts.recovered:,} of {plural(counts.episodes, 'failing action')} mended"
        shared = f"{counts.on_goal:,} of {actions:,} actions {measures.ON_GOAL} (weak evidence)"
        pressure, fullness = measures.context_pressure(peak)
        parts = {
            "recovery": (None, "nothing failed"),
            "toolEfficiency": (passed / actions, f"{passed:,} of {actions:,} actions succeeded"),
            "repetitionAvoidance": _repetition_avoidance(counts),
            "goalAdherence": (counts.on_goal / actions, shared) if has_goal else measures.NO_GOAL,
            "contextHeadroom": (None if pressure is None else 1 - pressure, fullness),
        }
        if counts.episodes:
            parts["recovery"] = counts.recovered / counts.episodes, mended
    components, mean, measured = measures.weigh(_WEIGHTS, parts, _MIN_COMPONENTS)
    score = None if mean is None else round(100 * mean)
    band = None if score is None else _band_of(score)
    return Health(score=score, band=band, measured=measured, components=components)


def capped(whole: Health, level: str) -> Health:
    """Hold a run's health below what its worst finding allows, however smooth its actions were."""
    if whole.score is None or whole.score <= (cap := _CAPS.get(level, 100)):
        return whole
    return replace(whole, score=cap, band=_band_of(cap), uncapped_score=whole.score)


def _band_of(score: int) -> str:
    return next(name for name, lowest in _BANDS.items() if score >= lowest)


def _repetition_avoidance(counts: Counts) -> measures.Measurement:
    """Measure repeats, among the failures alone if that is worse: a loop's edits dilute them."""
    share = counts.repeats / counts.actions
    text = f"{counts.repeats:,} of {counts.actions:,} actions repeated one before, and its outcome"
    if counts.failures >= LOOP_ROUNDS and counts.repeated_failures / counts.failures > share:
        share = counts.repeated_failures / counts.failures
        text = f"{counts.repeated_failures:,} of {counts.failures:,} failures repeated one before"
    return 1 - share, text
