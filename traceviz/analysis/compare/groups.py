"""Many runs, grouped by model, agent or goal, with the median of each figure."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple

from traceviz.analysis.compare.figures import FIGURES, figures_of, tidy
from traceviz.analysis.compare.runs import ComparedRun, Mask
from traceviz.model.diagnosis import JsonRecord
from traceviz.text import one_line

GROUPINGS = ("model", "agent", "goal")


class RunFigures(NamedTuple):
    """A run's group and figures. No more is kept, so that a folder of any size fits in memory."""

    group: str | None
    figures: dict[str, float | None]
    currency: str | None


class Group(JsonRecord, kw_only=True):
    # None for the runs that do not record it.
    name: str | None
    count: int
    medians: dict[str, float | None]
    # How many runs each median is of.
    measured: dict[str, int]
    currency: str | None


def run_figures(run: ComparedRun, by: str) -> RunFigures:
    stats = run.stats
    name = _goal(run) if by == "goal" else stats.agent_name if by == "agent" else stats.model
    figures = figures_of(run.stats, run.diagnosis)
    return RunFigures(one_line(name or "") or None, figures, run.currency)


def groups_of(members: Iterable[RunFigures]) -> list[Group]:
    """Group the runs, with the largest group first and the unnamed one last."""
    by_name: dict[str | None, list[RunFigures]] = defaultdict(list)
    for member in members:
        by_name[member.group].append(member)
    groups = [_group(name, own) for name, own in by_name.items()]
    return sorted(groups, key=lambda group: (group.name is None, -group.count, group.name))


def _goal(run: ComparedRun) -> str | None:
    """Return the whole first prompt, since prompts made from a template all begin alike."""
    prompt = next((e for e in run.events if e.kind == "message" and e.name == "user"), None)
    return Mask(run).relative(run.bodies.of(prompt).text) if prompt else run.stats.title


def _group(name: str | None, members: list[RunFigures]) -> Group:
    known = {
        figure: [value for each in members if (value := each.figures[figure]) is not None]
        for figure in FIGURES
    }
    currencies = {each.currency for each in members if each.figures["cost"] is not None}
    if len(currencies) > 1:
        known["cost"] = []
    return Group(
        name=name,
        count=len(members),
        medians={figure: tidy(median(own)) if own else None for figure, own in known.items()},
        measured={figure: len(own) for figure, own in known.items()},
        currency=currencies.pop() if len(currencies) == 1 else None,
    )
