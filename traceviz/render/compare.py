"""The page that sets two traces side by side. It has no script."""

from traceviz.analysis.comparison import Comparison
from traceviz.render.fragments import _macro


def render_comparison(comparison: Comparison) -> str:
    return _macro("compare.html", "comparison_page", comparison)


def render_refusal(reason: str) -> str:
    return _macro("compare.html", "refusal_page", reason)
