"""A diagnosis, for a person at a terminal."""

import textwrap
from collections.abc import Sequence

from traceviz.analysis.gate import Verdict
from traceviz.analysis.wording import place_of
from traceviz.cli.results import coloured
from traceviz.model.diagnosis import Diagnosis, Finding, Measure, Work
from traceviz.model.stats import Stats
from traceviz.text import dollars, money, one_line, plural

_PATHS_TOLD = 5


def print_diagnosis(stats: Stats, diagnosis: Diagnosis) -> None:
    print(one_line(" · ".join(filter(None, (stats.identifier, stats.title)))))
    if stats.status == "failed":
        how = "failed" if stats.outcome == "failed" else f"was {stats.outcome}"
        print(f"The run {how}; `traceviz events --errors` shows where.")
    print(f"\n{diagnosis.heading}")
    for number, finding in enumerate(diagnosis.findings, 1):
        _print_finding(number, finding)
    if diagnosis.note:
        print(f"\n{diagnosis.note}")
    else:
        health, trend, degradation = diagnosis.health, diagnosis.trend, diagnosis.degradation
        _print_score("Health", health.score, health.band, health.measured, health.components)
        if health.uncapped_score:
            print(f"  These alone give {health.uncapped_score}. The findings hold it lower.")
        _print_score("Trend", trend.score, trend.verdict, trend.measured, trend.changes, sign="+")
        _print_score(
            "Degradation", degradation.score, None, degradation.measured, degradation.signals
        )
    print(f"\n{_work(diagnosis.work)}")


def print_verdict(verdict: Verdict, *, with_findings: bool) -> None:
    word = coloured("FAILED", "failed") if verdict.exit_code else coloured("PASSED", "ok")
    why = f": {'; '.join(verdict.reasons)}" if verdict.reasons else ""
    print(f"{word} {one_line(verdict.file)}{why}")
    for number, finding in verdict.findings if with_findings else ():
        print(f"  {number}. {finding.kind}, {place_of(finding)}. {finding.summary}")


def print_outcome(verdicts: Sequence[Verdict], overruns: Sequence[str]) -> None:
    passed = sum(not verdict.exit_code for verdict in verdicts)
    but = " Together they are not within the budget." if overruns else ""
    print(f"\n{passed:,} of {plural(len(verdicts), 'run')} passed.{but}")


def _print_finding(number: int, finding: Finding) -> None:
    severity = coloured(finding.severity.upper(), finding.severity)
    print(f"\n  {number}. {severity} {finding.kind}, {place_of(finding)}")
    print(f"    {finding.summary}")
    if finding.evidence:
        print(textwrap.indent(finding.evidence, "    | "))
    print(f"    Try: {finding.suggestion}")


def _print_score(
    title: str,
    score: int | None,
    word: str | None,
    measured: str,
    parts: Sequence[Measure],
    sign: str = "",
) -> None:
    if score is None:
        print(f"\n{title}: too little to judge")
        return
    print(f"\n{title} {score} of 100{f', {word}' if word else ''} ({measured})")
    for part in parts:
        value = "-" if part.value is None else f"{round(100 * part.value):{sign}d}"
        print(f"  {part.label:<21}{value:>4}  {part.measurement}")


def _work(work: Work) -> str:
    facts = [
        plural(work.actions, "action"),
        f"{plural(work.files_read, 'file')} read",
        f"{work.files_changed:,} changed (+{work.lines_added:,} -{work.lines_removed:,})",
    ]
    if work.cache_hit_rate is not None:
        facts.append(f"cache hit rate {work.cache_hit_rate:.0%}")
    if work.cost_is_estimate and work.cost_usd is not None:
        least = "at least " if work.unpriced_tokens else ""
        facts.append(f"estimated cost {least}{dollars(work.cost_usd)}")
    elif work.cost:
        facts.append(f"cost {money(work.cost.amount, work.cost.currency)}")
    lines = [f"Work: {', '.join(facts)}"]
    if paths := [one_line(path) for path in work.changed_by_commands]:
        more = f" and {len(paths) - _PATHS_TOLD:,} more" if len(paths) > _PATHS_TOLD else ""
        lines.append(f"Changed by shell commands: {', '.join(paths[:_PATHS_TOLD])}{more}")
    if work.may_be_incomplete:
        lines.append("The list of changed files may be incomplete, since programs ran.")
    return "\n".join(lines)
