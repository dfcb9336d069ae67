"""Renders the served pages."""

from traceviz.analysis.compare.comparison import Comparison
from traceviz.fleet.snapshot import FILTERS
from traceviz.history.usage.report import GROUPINGS
from traceviz.render import overview_words
from traceviz.render.templates import render_macro, render_template


def render_page() -> str:
    overview = {"words": overview_words, "filters": FILTERS, "groupings": GROUPINGS}
    return render_template("page.html", **overview)


def render_comparison(comparison: Comparison) -> str:
    return render_macro("compare.html", "comparison_page", comparison)


def render_refusal(reason: str) -> str:
    return render_macro("compare.html", "refusal_page", reason)
