"""The reports of a run's page: the tabs that show something other than its timeline."""

from collections.abc import Iterator
from importlib import import_module
from typing import Protocol, cast

from traceviz.run import Run

# By the tab's name in the page's address.
_MODULES: dict[str, str] = {
    "changes": "traceviz.render.changes",
    "context": "traceviz.render.context",
}


class Report(Protocol):
    """A module that renders a report in parts, of which the one named "" is shown first."""

    def render(self, run: Run, part: str) -> str | None:
        """Return a part's HTML, or None if there is no such part. The run may grow meanwhile."""

    def render_all(self, run: Run) -> Iterator[tuple[str, str]]:
        """Yield the name and HTML of every part that an exported page needs."""


def report_named(name: str) -> Report | None:
    return cast(Report, import_module(_MODULES[name])) if name in _MODULES else None


def all_parts(run: Run) -> Iterator[tuple[str, str]]:
    """Yield every report's parts, each under the key `report/part`."""
    for name, module in _MODULES.items():
        for part, html in import_module(module).render_all(run):
            yield f"{name}/{part}", html
