"""Renders the served page, which holds the list of runs and the frame of one."""

from traceviz.fleet.snapshot import FILTERS
from traceviz.history.usage.report import GROUPINGS
from traceviz.render import overview_words
from traceviz.render.templates import render_template


def render_page() -> str:
    overview = {"words": overview_words, "filters": FILTERS, "groupings": GROUPINGS}
    return render_template("page.html", **overview)
