"""The page that sets two traces side by side. It has no script."""

from traceviz.analysis.compare.comparison import Comparison
from traceviz.render.fragments import render_macro


def render_comparison(comparison: Comparison) -> str:
    return render_macro("compare.html", "comparison_page", comparison)


def render_refusal(reason: str) -> str:
    return render_macro("compare.html", "refusal_page", reason)
