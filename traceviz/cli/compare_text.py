"""Comparisons, for a person at a terminal."""

from collections.abc import Sequence

from rich.cells import cell_len

from traceviz.analysis.compare.comparison import Comparison, FindingsDiff
from traceviz.analysis.compare.divergence import Divergence
from traceviz.analysis.compare.figures import FIGURES
from traceviz.analysis.compare.groups import Group
from traceviz.text import one_line, plural
from traceviz.timeline.diffs import shared_start

_GROUP_FIGURES = (
    *("health", "degradation", "findings", "durationMs"),
    *("toolCalls", "failedToolCalls", "totalTokens", "cost", "costUsd"),
)
_NAME_CHARS = 40


def print_comparison(comparison: Comparison) -> None:
    for letter, side in (("A", comparison.a), ("B", comparison.b)):
        about = filter(None, (side.identifier, side.title, side.agent, side.model))
        print(f"{letter}: {one_line(' · '.join(about))}")
    print()
    rows = [(line.label, line.a, line.b, line.change) for line in comparison.lines()]
    _print_table([("", "A", "B", "Change"), *rows])
    _print_findings(comparison.findings)
    _print_divergence(comparison.divergence)


def _print_findings(findings: FindingsDiff) -> None:
    for letter, own in (("A", findings.only_a), ("B", findings.only_b)):
        print(f"\nFindings only in {letter}:{'' if own else ' none'}")
        for finding in own:
            print(f"  {finding.severity.upper()} {finding.kind}, event {finding.first_event}")
            print(f"    {one_line(finding.summary)}")
    if findings.shared:
        print(f"\nBoth have {plural(findings.shared, 'finding')}.")


def _print_divergence(divergence: Divergence) -> None:
    print(f"\n{divergence.summary}")
    for letter, step in (("A", divergence.a), ("B", divergence.b)):
        if step:
            print(f"  {letter}, event {step.event}: {step.label}")
            if step.difference:
                print(f"    | {step.difference}")


def print_groups(by: str, groups: Sequence[Group], unreadable: int) -> None:
    rows = [[by.capitalize(), "Runs", *(FIGURES[name].label for name in _GROUP_FIGURES)]]
    for group in groups:
        name = _shortened(group.name, groups) if group.name else f"(unknown {by})"
        rows.append([name, f"{group.count:,}", *(_median(group, each) for each in _GROUP_FIGURES)])
    _print_table(rows)
    print("\nFigures are medians. (n=2) means that only 2 runs have it, and - that it is unknown.")
    if unreadable:
        print(f"Left out: {plural(unreadable, 'unreadable run')}.")


def _shortened(name: str, groups: Sequence[Group]) -> str:
    """Shorten a name. Goals from one template begin alike, so it is shown from where it differs."""
    others = (each.name for each in groups if each.name and each.name != name)
    alike = [other for other in others if other.startswith(name[:_NAME_CHARS])]
    if alike and len(name) > _NAME_CHARS:
        start = max(shared_start(name, other) for other in alike) - _NAME_CHARS // 2
        name = f"…{name[start:]}"
    return name if len(name) <= _NAME_CHARS + 1 else f"{name[:_NAME_CHARS]}…"


def _median(group: Group, name: str) -> str:
    if not (measured := group.measured[name]):
        return "-"
    text = FIGURES[name].written(group.medians[name], group.currency)
    return text if measured == group.count else f"{text} (n={measured:,})"


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    """Print rows with the first column set to the left, and the others to the right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        rest = (gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))
        print("  ".join([row[0] + gaps[0], *rest]).rstrip())
